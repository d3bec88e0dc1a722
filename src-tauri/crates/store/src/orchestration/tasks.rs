use coppice_api::orchestration::{OrchestrationEvent, Task, TaskStatus};
use coppice_api::sessions::PermissionMode;
use coppice_api::{GraphId, TaskId};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use crate::columns::{Columns, Json, Word};
use crate::{Db, Result, StoreError, Tx};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredTask {
    pub record: Task,
    /// The depth of the worker that added it, or 0.
    pub depth: u32,
    /// The mode of a session that added it to a run that was already scheduled.
    pub widest_mode: Option<PermissionMode>,
    #[serde(skip)]
    pub waits: Waits,
}

#[derive(Clone, Copy, Default)]
pub struct Waits {
    /// Dependencies that are not completed.
    pub unmet: i32,
    /// Failed dependencies and open gates.
    pub blockers: i32,
}

macro_rules! select {
    ($rest:literal) => {
        concat!("SELECT task, unmet, blockers FROM tasks JOIN task_texts USING (id) WHERE ", $rest)
    };
}

fn waits(columns: &mut Columns) -> rusqlite::Result<Waits> {
    Ok(Waits { unmet: columns.get()?, blockers: columns.get()? })
}

fn task_row(row: &Row) -> rusqlite::Result<StoredTask> {
    let mut columns = Columns::of(row);
    let stored = columns.json()?;
    Ok(StoredTask { waits: waits(&mut columns)?, ..stored })
}

impl Db<'_> {
    pub fn task(&self, id: &TaskId) -> Result<StoredTask> {
        self.first(select!("id = ?1"), [id.as_str()], task_row)?.ok_or_else(|| StoreError::NoTask(id.clone()))
    }

    /// Its run and status, without reading its text.
    pub fn task_standing(&self, id: &TaskId) -> Result<(GraphId, TaskStatus)> {
        let standing = self.first("SELECT run, status FROM tasks WHERE id = ?1", [id.as_str()], |row| {
            Ok((GraphId(row.get(0)?), row.get::<_, Word<_>>(1)?.0))
        });
        standing?.ok_or_else(|| StoreError::NoTask(id.clone()))
    }

    pub fn tasks(&self, run: &GraphId) -> Result<Vec<Task>> {
        self.all(select!("run = ?1 ORDER BY tasks.rowid"), [run.as_str()], |row| Ok(task_row(row)?.record))
    }

    /// The oldest, up to `limit`.
    pub fn tasks_that_are(&self, run: &GraphId, status: TaskStatus, limit: u32) -> Result<Vec<StoredTask>> {
        let sql = select!("run = ?1 AND status = ?2 ORDER BY tasks.rowid LIMIT ?3");
        self.all(sql, (run.as_str(), Word(status), limit), task_row)
    }

    /// Those that are kept for the member first, each with whether it is.
    pub fn tasks_ready_for(&self, run: &GraphId, member: &str, limit: u32) -> Result<Vec<(TaskId, bool)>> {
        let sql = "SELECT id, task ->> '$.record.member' IS ?2 AS kept FROM tasks JOIN task_texts USING (id)
                   WHERE run = ?1 AND status = 'ready' AND coalesce(task ->> '$.record.member', ?2) = ?2
                   ORDER BY kept DESC, tasks.rowid LIMIT ?3";
        self.all(sql, (run.as_str(), member, limit), |row| Ok((TaskId(row.get(0)?), row.get(1)?)))
    }

    pub fn dependencies(&self, id: &TaskId) -> Result<Vec<TaskId>> {
        self.all("SELECT dep FROM task_deps WHERE task = ?1", [id.as_str()], |row| row.get(0).map(TaskId))
    }

    pub fn dependents(&self, id: &TaskId) -> Result<Vec<TaskId>> {
        self.all("SELECT task FROM task_deps WHERE dep = ?1", [id.as_str()], |row| row.get(0).map(TaskId))
    }
}

impl Tx<'_> {
    /// Call [`Tx::link_task`] too if its dependencies are new.
    pub fn save_task(&self, stored: &StoredTask) -> Result<()> {
        let (Task { id, run, status, .. }, Waits { unmet, blockers }) = (&stored.record, stored.waits);
        let sql = "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT (id) DO UPDATE SET status = ?3, unmet = ?4, blockers = ?5";
        self.execute(sql, params![id.as_str(), run.as_str(), Word(status), unmet, blockers])?;
        let sql = "INSERT INTO task_texts VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET task = ?2";
        self.execute(sql, (id.as_str(), Json(stored)))?;
        self.record_orchestration(OrchestrationEvent::TaskChanged { task: stored.record.clone() });
        Ok(())
    }

    pub fn link_task(&self, task: &Task) -> Result<()> {
        self.execute("DELETE FROM task_deps WHERE task = ?1", [task.id.as_str()])?;
        for dep in &task.deps {
            self.execute("INSERT INTO task_deps VALUES (?1, ?2)", (dep.as_str(), task.id.as_str()))?;
        }
        Ok(())
    }

    /// Adds `change` to what a task waits for, and gives its status with the sum.
    pub fn add_to_waits(&self, id: &TaskId, change: Waits) -> Result<(TaskStatus, Waits)> {
        let sql = "UPDATE tasks SET unmet = unmet + ?2, blockers = blockers + ?3 WHERE id = ?1
                   RETURNING status, unmet, blockers";
        let changed = self.first(sql, (id.as_str(), change.unmet, change.blockers), |row| {
            let mut columns = Columns::of(row);
            Ok((columns.word()?, waits(&mut columns)?))
        });
        changed?.ok_or_else(|| StoreError::NoTask(id.clone()))
    }

    pub fn erase_task(&self, task: &Task) -> Result<()> {
        self.execute("DELETE FROM tasks WHERE id = ?1", [task.id.as_str()])?;
        self.record_orchestration(OrchestrationEvent::TaskRemoved { run: task.run.clone(), id: task.id.clone() });
        Ok(())
    }
}
