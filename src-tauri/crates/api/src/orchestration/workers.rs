use macro_rules_attribute::apply;

use super::Spent;
use crate::sessions::{PermissionMode, StartStage};
use crate::{DispatchId, GraphId, Millis, Problem, SessionKey, TaskId, WorktreeId};

/// One attempt at one task.
#[apply(record)]
pub struct Dispatch {
    pub id: DispatchId,
    pub run: GraphId,
    pub task: TaskId,
    pub status: DispatchStatus,
    /// Where a live dispatch stands.
    pub state: Option<WorkerState>,
    /// The handle that holds it.
    pub to: String,
    /// The handle that started it; absent for the scheduler.
    pub from: Option<String>,
    pub agent: Option<String>,
    pub session_key: Option<SessionKey>,
    pub worktree_id: Option<WorktreeId>,
    /// 1, or one more than that of the worker that started it.
    pub depth: u32,
    /// The worker's latest progress or report.
    pub summary: Option<String>,
    /// Why it stalled, was sent back, or ended without completing.
    pub problem: Option<Problem>,
    /// Filled in when it ends.
    pub spent: Spent,
    pub created_at: Millis,
    pub ended_at: Option<Millis>,
}

#[apply(word)]
pub enum DispatchStatus {
    /// Live.
    Dispatched,
    Completed,
    Failed,
    /// It ended without counting as a failure.
    Released,
}

#[apply(word)]
pub enum WorkerState {
    Starting,
    /// The wait for its start ran out, and the preamble may have arrived.
    OutcomeUnknown,
    /// The worker has its task.
    Ready,
    /// It has stopped without reporting, and needs the user.
    Stalled,
    /// It has reported, and its work waits to be merged.
    Reported,
    /// Its work is in the merge queue.
    Merging,
}

#[apply(params)]
pub struct DispatchTask {
    pub task: TaskId,
    pub to: String,
    pub from: Option<String>,
    /// `true` also tells the assignee its task. A terminal must be running an agent, which gets a new worktree.
    pub inject: Option<bool>,
}

#[apply(record)]
pub struct OneDispatch {
    pub dispatch: Dispatch,
}

#[apply(tool)]
pub struct DispatchShow {
    pub task: TaskId,
}

#[apply(record)]
pub struct LatestDispatch {
    #[serialize_always]
    #[cfg_attr(test, ts(optional = false))]
    pub dispatch: Option<Dispatch>,
}

#[apply(tool)]
pub struct WorkerStart {
    pub task: TaskId,
    /// Such as `claude` or `codex`.
    pub agent: String,
    #[schemars(skip)]
    pub from: Option<String>,
    /// The task's latest ended dispatch. With it, a failed task is tried again.
    pub retry_of: Option<DispatchId>,
    /// How long to wait for the start. Default ten minutes.
    pub timeout_ms: Option<u64>,
    /// Only `local`.
    #[schemars(skip)]
    pub host: Option<String>,
    /// Default: the run's, or else the setting. Never wider than that of a session that starts it.
    #[schemars(skip)]
    pub permission_mode: Option<PermissionMode>,
}

#[apply(record)]
pub struct Receipt {
    pub state: ReceiptState,
    /// The last stage that was reached.
    pub stage: StartStage,
    pub dispatch_id: DispatchId,
    pub session_key: Option<SessionKey>,
    pub worktree_id: Option<WorktreeId>,
    pub error: Option<String>,
    pub next_steps: Option<Vec<String>>,
}

#[apply(word)]
pub enum ReceiptState {
    Ready,
    Failed,
    OutcomeUnknown,
}

#[apply(tool)]
pub struct WorkerProgress {
    pub summary: String,
    /// For the user, on behalf of a terminal: its handle, or the dispatch.
    #[schemars(skip)]
    pub from: Option<String>,
    #[schemars(skip)]
    pub dispatch: Option<DispatchId>,
}

#[apply(tool)]
pub struct WorkerDone {
    /// What was done, for those who build on it, or why it could not be.
    pub summary: String,
    /// Default `succeeded`.
    pub outcome: Option<WorkOutcome>,
    /// For the user, on behalf of a terminal: its handle, or the dispatch.
    #[schemars(skip)]
    pub from: Option<String>,
    #[schemars(skip)]
    pub dispatch: Option<DispatchId>,
}

#[apply(word)]
#[derive(schemars::JsonSchema)]
#[schemars(inline)]
pub enum WorkOutcome {
    Succeeded,
    Failed,
}

#[apply(tool)]
pub struct WorkerStop {
    pub dispatch: DispatchId,
}

#[apply(tool)]
pub struct WorkerRelease {
    pub dispatch: DispatchId,
}

#[apply(tool)]
pub struct WorkerAbandon {
    pub dispatch: DispatchId,
}
