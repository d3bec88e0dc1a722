use macro_rules_attribute::apply;

use super::Dispatch;
use crate::{GraphId, TaskId};

#[apply(record)]
pub struct Task {
    pub id: TaskId,
    pub run: GraphId,
    /// The start of `spec`.
    pub title: String,
    pub spec: String,
    pub deps: Vec<TaskId>,
    pub status: TaskStatus,
    pub agent: Option<String>,
    /// In a team, the one member that may claim it.
    pub member: Option<String>,
    pub check: Option<String>,
    /// The worker's summary, or why the task failed.
    pub result: Option<String>,
    /// Failed attempts since the last retry. The third fails the task.
    pub failures: u32,
}

#[apply(word)]
pub enum TaskStatus {
    Pending,
    Ready,
    Dispatched,
    Blocked,
    Completed,
    Failed,
}

#[apply(record)]
pub struct OneTask {
    pub task: Task,
}

#[apply(record)]
pub struct Tasks {
    pub tasks: Vec<Task>,
}

#[apply(tool)]
pub struct TaskCreate {
    pub run: GraphId,
    /// All that a worker needs to know, in at most 256 KiB. Its first line is the title.
    pub spec: String,
    /// The tasks that must be completed first.
    pub deps: Option<Vec<TaskId>>,
    /// Default: the run's agent.
    pub agent: Option<String>,
    /// In a team, the one member that may claim it. Default: any.
    pub member: Option<String>,
    /// A shell command that must pass on the merged work. Default: the project's `check`.
    pub check: Option<String>,
}

/// An empty `agent` or `check` goes back to the default.
#[apply(params)]
pub struct TaskEdit {
    pub task: TaskId,
    pub spec: Option<String>,
    pub deps: Option<Vec<TaskId>>,
    pub agent: Option<String>,
    pub check: Option<String>,
}

#[apply(params)]
pub struct TaskRemove {
    pub task: TaskId,
}

#[apply(params)]
pub struct TaskUpdate {
    pub task: TaskId,
    pub status: TaskStatus,
    pub result: Option<String>,
}

#[apply(tool)]
pub struct TaskClaim {
    /// Default: the oldest ready task that is for the caller, or else for anyone.
    pub task: Option<TaskId>,
    /// For the user, on a member's behalf: its session.
    #[schemars(skip)]
    pub from: Option<String>,
}

#[apply(record)]
pub struct Claimed {
    pub dispatch: Dispatch,
    /// The task, its dependencies' results, and how to report.
    pub assignment: String,
}

#[apply(tool)]
pub struct TaskList {
    pub run: GraphId,
}
