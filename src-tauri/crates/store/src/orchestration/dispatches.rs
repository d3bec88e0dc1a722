use coppice_api::orchestration::{Dispatch, OrchestrationEvent, WorkOutcome};
use coppice_api::{DispatchId, GraphId, Millis, RunId, SessionKey, TaskId};
use serde::{Deserialize, Serialize};

use crate::columns::{Json, json_row};
use crate::{Db, Result, StoreError, Tx};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredDispatch {
    pub record: Dispatch,
    /// Its session was started for it, and is archived after it.
    pub own_session: bool,
    /// The same for a worktree that was made for a terminal.
    pub own_worktree: bool,
    /// It has ended, and what it owns has yet to be archived.
    pub cleanup_due: bool,
    /// Coppice has given it the task, and so expects a report.
    pub told: bool,
    pub due: Option<Due>,
    pub report: Option<Report>,
    pub reminded: bool,
    /// How often its work has been sent back.
    pub returns: u32,
    /// Its agent has been stopped for the present pause.
    pub halted: bool,
}

/// What its session must be told in its next turn.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Due {
    Preamble,
    /// The dispatch's `problem`.
    Feedback,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub outcome: WorkOutcome,
    pub at: Millis,
    /// The turn in which it came.
    pub turn: Option<RunId>,
}

macro_rules! select {
    ($rest:literal) => {
        concat!("SELECT dispatch FROM dispatches ", $rest)
    };
}

impl Db<'_> {
    pub fn dispatch(&self, id: &DispatchId) -> Result<StoredDispatch> {
        self.first(select!("WHERE id = ?1"), [id.as_str()], json_row)?.ok_or_else(|| StoreError::NoDispatch(id.clone()))
    }

    pub fn latest_dispatch(&self, task: &TaskId) -> Result<Option<StoredDispatch>> {
        self.first(select!("WHERE task = ?1 ORDER BY rowid DESC LIMIT 1"), [task.as_str()], json_row)
    }

    pub fn dispatches_of_task(&self, task: &TaskId) -> Result<Vec<StoredDispatch>> {
        self.all(select!("WHERE task = ?1 ORDER BY rowid"), [task.as_str()], json_row)
    }

    pub fn dispatches_of_run(&self, run: &GraphId) -> Result<Vec<StoredDispatch>> {
        self.all(select!("WHERE run = ?1 ORDER BY rowid"), [run.as_str()], json_row)
    }

    pub fn live_dispatches(&self) -> Result<Vec<StoredDispatch>> {
        self.all(select!("INDEXED BY dispatches_by_holder WHERE state IS NOT NULL"), [], json_row)
    }

    /// Live ones. A session holds at most one.
    pub fn dispatches_held_by(&self, handle: &str) -> Result<Vec<StoredDispatch>> {
        self.all(select!("WHERE holder = ?1 AND state IS NOT NULL ORDER BY rowid"), [handle], json_row)
    }

    pub fn has_live_dispatch_from(&self, handle: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM dispatches WHERE starter = ?1 AND state IS NOT NULL", [handle])
    }

    /// The dispatch that a session was started for, even if it has ended.
    pub fn dispatch_of_worker(&self, key: &SessionKey) -> Result<Option<StoredDispatch>> {
        self.first(select!("WHERE holder = ?1 AND own_session"), [key.as_str()], json_row)
    }

    /// Live ones that a session holds, those that have been reported on, and those to be cleaned up.
    pub fn attended_dispatches(&self) -> Result<Vec<StoredDispatch>> {
        self.all(select!("INDEXED BY dispatches_attended WHERE attended"), [], json_row)
    }
}

impl Tx<'_> {
    /// Announces the dispatch if clients would see a difference.
    pub fn save_dispatch(&self, stored: &StoredDispatch) -> Result<()> {
        let Dispatch { id, run, .. } = &stored.record;
        let before: Option<StoredDispatch> = self.first(select!("WHERE id = ?1"), [id.as_str()], json_row)?;
        let sql = "INSERT INTO dispatches (id, run, dispatch) VALUES (?1, ?2, ?3)
                   ON CONFLICT (id) DO UPDATE SET dispatch = ?3";
        if before.as_ref() != Some(stored) {
            self.execute(sql, (id.as_str(), run.as_str(), Json(stored)))?;
        }
        if before.is_none_or(|before| before.record != stored.record) {
            self.record_orchestration(OrchestrationEvent::DispatchChanged { dispatch: stored.record.clone() });
        }
        Ok(())
    }
}
