use std::sync::Arc;

use coppice_api::{
    ApiError, Code, DispatchId, GateId, GraphId, ItemId, LoopId, MailId, RunId, SessionKey, TaskId, TeamId,
};
use rusqlite::ErrorCode;

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("Session not found: {0}")]
    NoSession(SessionKey),
    #[error("Turn not found: {0}")]
    NoTurn(RunId),
    #[error("Transcript item not found: {0}")]
    NoItem(ItemId),
    #[error("Run not found: {0}")]
    NoRun(GraphId),
    #[error("Task not found: {0}")]
    NoTask(TaskId),
    #[error("Dispatch not found: {0}")]
    NoDispatch(DispatchId),
    #[error("Mail not found: {0}")]
    NoMail(MailId),
    #[error("Gate not found: {0}")]
    NoGate(GateId),
    #[error("Loop not found: {0}")]
    NoLoop(LoopId),
    #[error("The loop has no iteration {0}.")]
    NoIteration(u32),
    #[error("Team not found: {0}")]
    NoTeam(TeamId),
    #[error("The stored state of team {0} is malformed: {1}")]
    BadTeam(TeamId, String),
    #[error("The database was written by a newer version of Coppice.")]
    TooNew,
    #[error("The database, coppice.db in the data directory, is damaged.")]
    Damaged,
    #[error("The database failed: {0}")]
    Database(Arc<dyn std::error::Error + Send + Sync>),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged,
            _ => Self::Database(Arc::new(error)),
        }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Database(Arc::new(error))
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        Self::Database(Arc::new(error))
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        let (code, next_step) = match error {
            StoreError::NoSession(_) => (Code::NotFound, "List the sessions with `coppice ls`."),
            StoreError::NoTurn(_) => (Code::NotFound, "Use the runId that chat.send gave."),
            StoreError::NoItem(_) => (Code::NotFound, "Use an id that chat.history gave."),
            StoreError::NoRun(_) => (Code::NotFound, "List the runs with `coppice plan ls`."),
            StoreError::NoTask(_) => (Code::TaskNotFound, "List the run's tasks with orchestration.taskList."),
            StoreError::NoDispatch(_) => (Code::NotFound, "Find a task's latest with orchestration.dispatchShow."),
            StoreError::NoMail(_) | StoreError::NoGate(_) => (Code::NotFound, "List what waits with `coppice inbox`."),
            StoreError::NoLoop(_) => (Code::NotFound, "List the loops with `coppice loop ls`."),
            StoreError::NoIteration(_) => (Code::NotFound, "List its iterations with `coppice loop show`."),
            StoreError::NoTeam(_) => (Code::NotFound, "List the teams with `coppice team ls`."),
            StoreError::BadTeam(..) => {
                (Code::TeamStateInvalid, "Delete it with `coppice team rm`, which archives its members' work.")
            }
            StoreError::TooNew => (Code::InvalidState, "Update Coppice."),
            StoreError::Damaged => (
                Code::InvalidState,
                "Quit Coppice and put a backup in its place, or move it away to start afresh. Worktrees and branches stay.",
            ),
            StoreError::Database(_) => {
                (Code::RuntimeError, "Check that the data directory is writable and its disk is not full.")
            }
        };
        let refusal = Self::new(code, error.to_string()).next_step(next_step);
        if let StoreError::NoTask(task) = error { refusal.data("taskId", task.0) } else { refusal }
    }
}
