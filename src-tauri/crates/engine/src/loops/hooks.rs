//! Keeps a loop true to what happens to its sessions, and to the engine.

use coppice_api::loops::LoopStatus;
use coppice_api::sessions::Usage;
use coppice_api::{ApiResult, Problem, SessionKey, now};
use coppice_store::Tx;
use coppice_store::loops::{LoopTask, StoredLoop};
use futures_util::FutureExt;

use super::status::stop;
use crate::Engine;

pub(super) const INTERRUPTED: &str = "You interrupted it.";

fn stop_and_save(tx: &Tx, mut stored: StoredLoop, status: LoopStatus, reason: &str) -> ApiResult<()> {
    stop(tx, &mut stored, status, Some(reason.to_owned()))?;
    Ok(tx.save_loop(&mut stored)?)
}

fn active_loops(tx: &Tx) -> ApiResult<Vec<StoredLoop>> {
    let active = tx.live_loops()?.into_iter().filter(|record| record.status.is_active());
    active.map(|record| Ok(tx.stored_loop(&record.id)?)).collect()
}

/// The time while no engine ran is not the loop's.
pub(crate) fn recover(tx: &Tx) -> ApiResult<()> {
    for mut stored in active_loops(tx)? {
        let since = stored.record.running_since.replace(now()).unwrap_or(stored.changed_at);
        stored.record.active_ms += (stored.changed_at - since).max(0);
        tx.save_loop(&mut stored)?;
    }
    Ok(())
}

pub(crate) fn pause_for_quit(tx: &Tx) -> ApiResult<()> {
    active_loops(tx)?
        .into_iter()
        .try_for_each(|stored| stop_and_save(tx, stored, LoopStatus::Paused, "Coppice was quit."))
}

fn own_loop(tx: &Tx, key: &SessionKey) -> ApiResult<Option<StoredLoop>> {
    Ok(tx.loop_of(key)?.filter(|stored| stored.record.session_key == *key))
}

pub(crate) fn session_deleted(tx: &Tx, key: &SessionKey) -> ApiResult<()> {
    own_loop(tx, key)?
        .map_or(Ok(()), |stored| stop_and_save(tx, stored, LoopStatus::Cancelled, "Its session was deleted."))
}

/// Gives the task, which the user must get back.
pub(crate) fn start_failed(tx: &Tx, key: &SessionKey, problem: &Problem) -> ApiResult<Option<LoopTask>> {
    let Some(stored) = own_loop(tx, key)? else { return Ok(None) };
    let task = tx.loop_task(&stored.record.id)?;
    stop_and_save(tx, stored, LoopStatus::Failed, &format!("Its session did not start. {}", problem.message))?;
    Ok(Some(task))
}

/// Adds what a session has just used to its loop. What the user says to a paused loop's session is theirs.
pub(crate) fn charge(tx: &Tx, key: &SessionKey, before: &Usage, after: &Usage) -> ApiResult<()> {
    let Some(mut stored) = tx.loop_of(key)? else { return Ok(()) };
    if !stored.record.status.is_active()
        && !tx.live_turns(key)?.iter().any(|turn| Some(&turn.run_id) == stored.turn.as_ref())
    {
        return Ok(());
    }
    let spent = &mut stored.record.spent;
    spent.tokens = spent.tokens.saturating_add(after.tokens() - before.tokens());
    if let Some(cost) = after.cost_usd {
        *spent.cost_usd.get_or_insert_default() += (cost - before.cost_usd.unwrap_or_default()).max(0.0);
    }
    Ok(tx.save_loop(&mut stored)?)
}

impl Engine {
    /// Pauses the session's loop, whatever it is doing, and interrupts a child that works in the session's place.
    pub(crate) async fn interrupt_loop(&self, key: &SessionKey) -> ApiResult<()> {
        let (known, own) = (key.clone(), key.clone());
        let Some(stored) = self.store.read(move |db| Ok(db.loop_of(&known)?)).await? else { return Ok(()) };
        let paused = self.settle(move |tx| match tx.loop_of(&own)?.filter(|stored| stored.record.status.is_active()) {
            Some(stored) => stop_and_save(tx, stored, LoopStatus::Paused, INTERRUPTED),
            None => Ok(()),
        });
        paused.await?;
        match stored.record.worker_key.filter(|worker| worker != key) {
            Some(worker) => self.with_host(&worker, |host| host.abort().boxed()).await,
            None => Ok(()),
        }
    }
}
