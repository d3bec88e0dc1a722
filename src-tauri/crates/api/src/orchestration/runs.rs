use std::collections::BTreeMap;
use std::path::PathBuf;

use macro_rules_attribute::apply;

use super::{Dispatch, Gate, Mail, Task};
use crate::sessions::PermissionMode;
use crate::{GraphId, ImageId, Millis, Problem, Seq, TaskId, TeamId};

#[apply(record)]
pub struct Run {
    pub id: GraphId,
    pub title: String,
    pub objective: String,
    pub status: RunStatus,
    /// Why it is paused.
    pub pause: Option<Problem>,
    pub cwd: PathBuf,
    pub project_root: PathBuf,
    /// It holds the work of every completed task. To merge it, open it with `worktrees.create`.
    pub branch: String,
    pub base_ref: String,
    /// A handle.
    pub coordinator: String,
    /// The team whose run it is. Its members claim the tasks, and no scheduler runs.
    pub team: Option<TeamId>,
    /// Present once `runStart` has been called.
    pub schedule: Option<Schedule>,
    pub counts: TaskCounts,
    /// Time spent running, apart from that since `runningSince`.
    pub active_ms: Millis,
    pub running_since: Option<Millis>,
    /// Of the attempts that have ended. A live attempt's use is on its session.
    pub spent: Spent,
    pub created_at: Millis,
}

impl Run {
    pub fn elapsed_ms(&self) -> Millis {
        self.active_ms + self.running_since.map_or(0, |since| (crate::now() - since).max(0))
    }
}

#[apply(word)]
pub enum RunStatus {
    /// From `runPlan` until `runStart`.
    Planning,
    /// Tasks start only by `workerStart` or `dispatch`.
    Open,
    Running,
    /// Nothing can start until the user retries a task or decides a gate.
    Blocked,
    Paused,
    Completed,
    Cancelled,
}

#[apply(record)]
pub struct Schedule {
    pub agent: String,
    pub model: Option<String>,
    pub max_parallel: u32,
    pub permission_mode: PermissionMode,
    pub max_minutes: f64,
    pub max_tokens: Option<u64>,
}

#[apply(record)]
#[derive(Default, Copy)]
pub struct TaskCounts {
    pub pending: u32,
    pub ready: u32,
    pub dispatched: u32,
    pub blocked: u32,
    pub completed: u32,
    pub failed: u32,
}

impl TaskCounts {
    pub fn total(&self) -> u32 {
        self.pending + self.ready + self.dispatched + self.blocked + self.completed + self.failed
    }
}

#[apply(record)]
#[derive(Default, Copy)]
pub struct Spent {
    pub tokens: u64,
    pub cost_usd: Option<f64>,
}

#[apply(record)]
pub struct OneRun {
    pub run: Run,
}

#[apply(tool)]
pub struct RunCreate {
    pub objective: String,
    /// The full path of the project.
    pub cwd: PathBuf,
    /// What the run's branch starts from. Default: what is checked out at `cwd`.
    pub base_ref: Option<String>,
    /// The coordinator. Default: the caller.
    #[schemars(skip)]
    pub from: Option<String>,
}

#[apply(params)]
pub struct RunLoad {
    /// TOML, of at most 16 MiB.
    pub plan: String,
    pub cwd: PathBuf,
}

#[apply(record)]
pub struct LoadedRun {
    pub run: Run,
    /// Each task's id, by its name in the plan.
    pub tasks: BTreeMap<String, TaskId>,
    /// What the plan says for `runStart`.
    pub agent: Option<String>,
    pub max_parallel: Option<u32>,
}

/// A failure is that of `sessions.create`, and leaves no run.
#[apply(params)]
pub struct RunPlan {
    pub objective: String,
    pub cwd: PathBuf,
    pub agent: String,
    pub model: Option<String>,
    pub base_ref: Option<String>,
    pub images: Option<Vec<ImageId>>,
    /// The draft that `objective` came from.
    pub draft_id: Option<String>,
}

#[apply(params)]
pub struct RunStart {
    pub run: GraphId,
    /// For tasks that name none.
    pub agent: String,
    /// For `agent` alone.
    pub model: Option<String>,
    /// Default 4.
    pub max_parallel: Option<u32>,
    pub permission_mode: Option<PermissionMode>,
    /// The run pauses after this much running time. Default 480.
    pub max_minutes: Option<f64>,
    /// The run pauses once its workers have used this many.
    pub max_tokens: Option<u64>,
}

#[apply(params)]
pub struct RunPause {
    pub run: GraphId,
}

#[apply(params)]
pub struct RunResume {
    pub run: GraphId,
}

#[apply(params)]
pub struct RunCancel {
    pub run: GraphId,
}

#[apply(params)]
pub struct RunForget {
    pub run: GraphId,
}

#[apply(params)]
pub struct RunList {}

#[apply(record)]
pub struct Runs {
    pub runs: Vec<Run>,
    pub seq: Seq,
}

#[apply(params)]
pub struct RunShow {
    pub run: GraphId,
}

#[apply(record)]
pub struct RunDetails {
    pub run: Run,
    pub tasks: Vec<Task>,
    pub dispatches: Vec<Dispatch>,
    /// The latest 200.
    pub mail: Vec<Mail>,
    pub gates: Vec<Gate>,
    pub seq: Seq,
}
