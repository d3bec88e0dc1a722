use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::loops::LoopOptions;
use crate::{Empty, ImageId, LoopId, Millis, Problem, RunId, SessionKey, WorktreeId};

methods! {
    /// Starts a session and publishes its tab. It answers once the agent is ready and has accepted `message`.
    /// A failure gives `start_failed` with `data.stage`, and `data.draftId` names the draft that keeps the prompt.
    "sessions.create": SessionsCreate => SessionCreated;
    /// The live sessions, or the archived ones, oldest first.
    "sessions.list": SessionsList => Sessions;
    /// Changes a session's title, model or permission mode.
    "sessions.update": SessionsUpdate => Session;
    /// Clears `unread`.
    "sessions.markRead": SessionsMarkRead => Empty;
    /// Ends the turn, the agent's process and all that it started. The next message resumes it.
    "sessions.stop": SessionsStop => Empty;
    /// Stops a session and archives it with its worktree. `sessions.restore` undoes it.
    "sessions.delete": SessionsDelete => SessionDeleted;
    /// Brings back a deleted session, with its worktree and tab.
    "sessions.restore": SessionsRestore => Session;
}

#[apply(record)]
pub struct Session {
    pub key: SessionKey,
    pub agent_id: String,
    pub title: String,
    pub status: SessionStatus,
    pub spawned_cwd: PathBuf,
    pub worktree: Option<SessionWorktree>,
    pub project_root: PathBuf,
    pub parent_key: Option<SessionKey>,
    /// The loop that made it, for one iteration or one verdict. Its tab is its parent's.
    pub loop_id: Option<LoopId>,
    /// Sessions that were given one prompt to compare share this.
    pub comparison: Option<String>,
    pub model: Option<String>,
    pub permission_mode: PermissionMode,
    /// What is being waited for, such as "Starting Claude" or a rate limit.
    pub activity: Option<Activity>,
    /// Why the status is `failed`.
    pub problem: Option<Problem>,
    /// A turn has ended since `sessions.markRead`.
    pub unread: bool,
    pub usage: Usage,
    pub created_at: Millis,
    pub updated_at: Millis,
    pub archived_at: Option<Millis>,
}

#[apply(word)]
pub enum SessionStatus {
    Starting,
    Idle,
    Working,
    /// For the user.
    Waiting,
    Failed,
}

#[apply(word)]
#[derive(Default, PartialOrd, Ord)]
pub enum PermissionMode {
    /// The agent reads and proposes, and changes nothing.
    Plan,
    /// Edits and commands are asked for.
    Ask,
    /// Edits inside the session's folder are free.
    #[default]
    Edit,
    /// Nothing is asked for.
    Full,
}

#[apply(record)]
pub struct SessionWorktree {
    pub id: WorktreeId,
    pub branch: String,
    pub repo_root: PathBuf,
}

#[apply(record)]
pub struct WorktreePlace {
    pub id: WorktreeId,
    pub branch: String,
    pub path: PathBuf,
}

#[apply(record)]
pub struct Activity {
    pub text: String,
    pub until: Option<Millis>,
}

/// Totals over the session, except the context figures, which are the latest.
#[apply(record)]
#[derive(Default)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Absent for an agent that reports none.
    pub cost_usd: Option<f64>,
    pub context_tokens: Option<u64>,
    pub context_window: Option<u64>,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

#[apply(word)]
pub enum StartStage {
    WorktreeCreate,
    TerminalCreate,
    SetupStart,
    AgentReadiness,
    Authority,
    DispatchInput,
}

#[apply(params)]
#[derive(Default)]
pub struct SessionsCreate {
    /// 16 random hex digits, from a caller that follows the session's events before the answer comes.
    pub key: Option<SessionKey>,
    pub agent_id: String,
    pub cwd: PathBuf,
    /// Default `true`; `false` works in `cwd` itself.
    pub worktree: Option<bool>,
    pub worktree_name: Option<String>,
    pub worktree_base_ref: Option<String>,
    /// Work on this existing branch instead of a new one.
    pub worktree_branch: Option<String>,
    /// The session that this one is part of, and is deleted and restored with.
    pub parent_key: Option<SessionKey>,
    pub title: Option<String>,
    pub message: Option<String>,
    pub images: Option<Vec<ImageId>>,
    pub model: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    /// `true` selects the new tab as it is published.
    pub select: Option<bool>,
    /// `false` means no desktop notification for the first turn.
    pub deliver: Option<bool>,
    /// The draft that `message` came from, removed in the same commit that stores the message.
    pub draft_id: Option<String>,
    /// Makes `message` the prompt of a loop. The answer then comes once the agent is ready, with `loopId`.
    pub r#loop: Option<LoopOptions>,
}

#[apply(record)]
pub struct SessionCreated {
    pub key: SessionKey,
    pub entry: SessionEntry,
    pub worktree: Option<WorktreePlace>,
    pub run_id: Option<RunId>,
    pub loop_id: Option<LoopId>,
}

#[apply(record)]
pub struct SessionEntry {
    pub spawned_cwd: PathBuf,
    pub worktree: Option<SessionWorktree>,
}

#[apply(params)]
#[derive(Default)]
pub struct SessionsList {
    pub agent_id: Option<String>,
    pub archived: Option<bool>,
}

#[apply(record)]
pub struct Sessions {
    pub sessions: Vec<Session>,
}

#[apply(params)]
pub struct SessionsUpdate {
    pub key: SessionKey,
    pub title: Option<String>,
    pub model: Option<String>,
    pub permission_mode: Option<PermissionMode>,
}

#[apply(params)]
pub struct SessionsMarkRead {
    pub key: SessionKey,
}

#[apply(params)]
pub struct SessionsStop {
    pub key: SessionKey,
}

#[apply(params)]
pub struct SessionsDelete {
    pub key: SessionKey,
}

#[apply(record)]
pub struct SessionDeleted {
    pub deleted: bool,
    pub worktree_preserved: Option<WorktreePlace>,
    pub preserved_reason: Option<String>,
    /// Rebuildable folders, such as `node_modules`, that the archive need not keep.
    pub dropped: Option<Vec<PathBuf>>,
}

#[apply(params)]
pub struct SessionsRestore {
    pub key: SessionKey,
}
