//! Loops and their iterations. The rules for changing them are the engine's.

use coppice_api::loops::{Findings, Iteration, IterationDetails, Loop};
use coppice_api::orchestration::Spent;
use coppice_api::{Event, ImageId, LoopId, Millis, RunId, SessionKey};
use serde::{Deserialize, Serialize};

use crate::columns::{Columns, Json, json_row};
use crate::{Db, Result, StoreError, Tx};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredLoop {
    pub record: Loop,
    /// Grows whenever the loop is stopped, resumed or rebound, which voids any step under way.
    pub fence: u32,
    pub stage: Stage,
    /// The turn of the loop's latest message.
    pub turn: Option<RunId>,
    /// The worker's latest turn, as of the loop's last look.
    pub seen: Option<RunId>,
    /// A stopped turn that the user has resumed the loop after.
    pub excused: Option<RunId>,
    /// The tree of files from which the loop began.
    pub origin: Option<String>,
    /// As the present iteration began.
    pub opening: Tally,
    /// As it ended, if it has.
    pub closing: Option<Tally>,
    /// The check is the project's, which runs at the top of the checkout.
    pub projects_check: bool,
    /// It has stopped, and what it had running has yet to be ended.
    pub tidy_due: bool,
    /// The last time that the engine is known to have been running it.
    pub changed_at: Millis,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Due(Message),
    /// Stored as a turn, which the agent has yet to accept.
    Sending(Message),
    /// The worker's latest turn is judged once it has ended.
    Working,
    /// Rebound, and waiting for a turn other than `seen` to end.
    Adopted,
}

/// With neither flag, it is the prompt.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// It begins the next iteration.
    pub advances: bool,
    /// The message or turn before it was cut off.
    pub resumes: bool,
}

/// How things stand between two iterations.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub files: Option<Files>,
    /// A digest of the latest check's result.
    pub check: Option<String>,
    /// Iterations in a row that have changed nothing.
    pub quiet: u32,
    /// Iterations in a row that have ended in an error.
    pub errors: u32,
    pub spent: Spent,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Files {
    pub tree: String,
    /// A digest of the files that the tree leaves out.
    pub rest: String,
}

#[derive(Serialize, Deserialize)]
pub struct LoopTask {
    pub prompt: String,
    pub images: Vec<ImageId>,
}

impl Db<'_> {
    pub fn stored_loop(&self, id: &LoopId) -> Result<StoredLoop> {
        self.first("SELECT loop FROM loops WHERE id = ?1", [id.as_str()], json_row)?
            .ok_or_else(|| StoreError::NoLoop(id.clone()))
    }

    /// The live loop that runs on this session, or that made it.
    pub fn loop_of(&self, key: &SessionKey) -> Result<Option<StoredLoop>> {
        let sql = "SELECT loop FROM loops WHERE live AND session_key = ?1
                   UNION ALL SELECT loop FROM sessions JOIN loops ON id = loop_id WHERE key = ?1 AND live";
        self.first(sql, [key.as_str()], json_row)
    }

    pub fn loops(&self, of: Option<&SessionKey>) -> Result<Vec<Loop>> {
        match of {
            Some(key) => {
                let sql = "SELECT loop -> 'record' FROM loops WHERE session_key = ?1 ORDER BY rowid";
                self.all(sql, [key.as_str()], json_row)
            }
            None => self.all("SELECT loop -> 'record' FROM loops ORDER BY rowid", [], json_row),
        }
    }

    pub fn live_loops(&self) -> Result<Vec<Loop>> {
        self.all("SELECT loop -> 'record' FROM loops WHERE live ORDER BY +rowid", [], json_row)
    }

    /// Each with whether it is running, rather than waiting to be cleared up after.
    pub fn attended_loops(&self) -> Result<Vec<(LoopId, bool)>> {
        let sql = "SELECT id, status IN ('running', 'verifying') FROM loops WHERE attended";
        self.all(sql, [], |row| Ok((LoopId(row.get(0)?), row.get(1)?)))
    }

    pub fn loop_task(&self, id: &LoopId) -> Result<LoopTask> {
        self.first("SELECT task FROM loop_tasks WHERE loop_id = ?1", [id.as_str()], json_row)?
            .ok_or_else(|| StoreError::NoLoop(id.clone()))
    }

    /// The live sessions that a loop has made.
    pub fn loop_children(&self, id: &LoopId) -> Result<Vec<SessionKey>> {
        let sql = "SELECT key FROM sessions WHERE loop_id = ?1 AND archived_at IS NULL";
        self.all(sql, [id.as_str()], |row| row.get(0).map(SessionKey))
    }

    pub fn iterations(&self, id: &LoopId) -> Result<Vec<Iteration>> {
        self.all("SELECT iteration FROM loop_iterations WHERE loop_id = ?1 ORDER BY number", [id.as_str()], json_row)
    }

    pub fn iteration(&self, id: &LoopId, number: u32) -> Result<IterationDetails> {
        let sql = "SELECT iteration, findings FROM loop_iterations WHERE loop_id = ?1 AND number = ?2";
        let found = self.first(sql, (id.as_str(), number), |row| {
            let mut columns = Columns::of(row);
            Ok(IterationDetails { iteration: columns.json()?, findings: columns.json()? })
        });
        found?.ok_or(StoreError::NoIteration(number))
    }
}

impl Tx<'_> {
    pub fn add_loop(&self, stored: &StoredLoop, task: &LoopTask) -> Result<()> {
        let id = stored.record.id.as_str();
        self.execute("INSERT INTO loops (id, loop) VALUES (?1, ?2)", (id, Json(stored)))?;
        self.execute("INSERT INTO loop_tasks VALUES (?1, ?2)", (id, Json(task)))?;
        self.record(Event::LoopChanged { r#loop: Box::new(stored.record.clone()) });
        Ok(())
    }

    /// Announces the loop if clients would see a difference.
    pub fn save_loop(&self, stored: &mut StoredLoop) -> Result<()> {
        if self.stored_loop(&stored.record.id)?.record != stored.record {
            self.record(Event::LoopChanged { r#loop: Box::new(stored.record.clone()) });
        }
        stored.changed_at = coppice_api::now();
        self.execute("UPDATE loops SET loop = ?2 WHERE id = ?1", (stored.record.id.as_str(), Json(&stored)))?;
        Ok(())
    }

    pub fn save_iteration(&self, id: &LoopId, iteration: Iteration, findings: &Findings) -> Result<()> {
        let sql = "INSERT INTO loop_iterations VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET iteration = ?3, findings = ?4";
        self.execute(sql, (id.as_str(), iteration.number, Json(&iteration), Json(findings)))?;
        self.record(Event::IterationChanged { id: id.clone(), iteration });
        Ok(())
    }
}
