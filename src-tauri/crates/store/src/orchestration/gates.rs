use coppice_api::orchestration::{Gate, OrchestrationEvent};
use coppice_api::{GateId, GraphId, TaskId};

use crate::columns::{Json, json_row};
use crate::{Db, Result, StoreError, Tx};

impl Db<'_> {
    pub fn gate(&self, id: &GateId) -> Result<Gate> {
        self.first("SELECT gate FROM gates WHERE id = ?1", [id.as_str()], json_row)?
            .ok_or_else(|| StoreError::NoGate(id.clone()))
    }

    pub fn gates_of_run(&self, run: &GraphId) -> Result<Vec<Gate>> {
        self.all("SELECT gate FROM gates WHERE run = ?1 ORDER BY rowid", [run.as_str()], json_row)
    }

    pub fn gates_of_task(&self, task: &TaskId) -> Result<Vec<Gate>> {
        self.all("SELECT gate FROM gates WHERE task = ?1 ORDER BY rowid", [task.as_str()], json_row)
    }

    /// Those of cancelled runs are left out.
    pub fn open_gates(&self) -> Result<Vec<Gate>> {
        let sql = "SELECT gate FROM gates INDEXED BY gates_open JOIN runs ON runs.id = gates.run
                   WHERE open AND status != 'cancelled' ORDER BY gates.rowid";
        self.all(sql, [], json_row)
    }
}

impl Tx<'_> {
    pub fn save_gate(&self, gate: &Gate) -> Result<()> {
        let sql = "INSERT INTO gates (id, run, gate) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET gate = ?3";
        self.execute(sql, (gate.id.as_str(), gate.run.as_str(), Json(gate)))?;
        self.record_orchestration(OrchestrationEvent::GateChanged { gate: gate.clone() });
        Ok(())
    }
}
