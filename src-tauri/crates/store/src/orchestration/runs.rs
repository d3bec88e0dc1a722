use coppice_api::orchestration::{OrchestrationEvent, Run, RunStatus};
use coppice_api::{GraphId, Millis};
use serde::{Deserialize, Serialize};

use crate::columns::{Json, Word, json_row};
use crate::{Db, Result, StoreError, Tx};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredRun {
    pub record: Run,
    /// What had been used when the present budget was granted.
    pub budget_from: Consumption,
    /// How many times a task has become ready.
    pub readied: u32,
    /// The last time that the engine is known to have been running it.
    pub changed_at: Millis,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Consumption {
    pub millis: Millis,
    pub tokens: u64,
}

impl Db<'_> {
    pub fn run(&self, id: &GraphId) -> Result<StoredRun> {
        self.first("SELECT run FROM runs WHERE id = ?1", [id.as_str()], json_row)?
            .ok_or_else(|| StoreError::NoRun(id.clone()))
    }

    pub fn runs(&self) -> Result<Vec<StoredRun>> {
        self.all("SELECT run FROM runs ORDER BY rowid", [], json_row)
    }

    pub fn runs_that_are(&self, status: RunStatus) -> Result<Vec<StoredRun>> {
        self.all("SELECT run FROM runs WHERE status = ?1 ORDER BY rowid", [Word(status)], json_row)
    }

    /// Newest first.
    pub fn runs_coordinated_by(&self, handle: &str) -> Result<Vec<GraphId>> {
        let sql = "SELECT id FROM runs WHERE coordinator = ?1 AND status != 'cancelled' ORDER BY rowid DESC";
        self.all(sql, [handle], |row| row.get(0).map(GraphId))
    }
}

impl Tx<'_> {
    pub fn save_run(&self, stored: &StoredRun) -> Result<()> {
        let sql = "INSERT INTO runs (id, run) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET run = ?2";
        self.execute(sql, (stored.record.id.as_str(), Json(stored)))?;
        self.record_orchestration(OrchestrationEvent::RunChanged { run: stored.record.clone() });
        Ok(())
    }

    /// With its tasks, dispatches, mail and gates.
    pub fn erase_run(&self, id: &GraphId) -> Result<()> {
        self.execute("DELETE FROM runs WHERE id = ?1", [id.as_str()])?;
        self.record_orchestration(OrchestrationEvent::RunForgotten { id: id.clone() });
        Ok(())
    }
}
