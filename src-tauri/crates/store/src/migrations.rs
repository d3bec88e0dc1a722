//! Brings a database to the present schema, whole or not at all. `user_version` counts the steps that it has had.

use rusqlite::Connection;

use crate::{Result, StoreError};

const STEPS: &[&str] = &[
    include_str!("../migrations/01_sessions.sql"),
    include_str!("../migrations/02_worktrees.sql"),
    include_str!("../migrations/03_orchestration.sql"),
    include_str!("../migrations/04_loops.sql"),
    include_str!("../migrations/05_teams.sql"),
    include_str!("../migrations/06_review.sql"),
];

pub(crate) fn migrate(connection: &mut Connection) -> Result<()> {
    let done: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let due = STEPS.get(done as usize..).ok_or(StoreError::TooNew)?;
    if due.is_empty() {
        return Ok(());
    }
    let change = connection.transaction()?;
    due.iter().try_for_each(|step| change.execute_batch(step))?;
    change.pragma_update(None, "user_version", STEPS.len() as u32)?;
    Ok(change.commit()?)
}
