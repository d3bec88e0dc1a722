//! Keeps dispatches true when what holds them goes away: the engine, a session or a terminal.

use coppice_api::orchestration::{RunStatus, WorkerState};
use coppice_api::{ApiResult, GraphId, Problem, SessionKey, TerminalId, now};
use coppice_store::Tx;

use super::attempts::{Ending, with_live_dispatch};
use super::graph::with_run;
use super::mail::{is_live_session, withdraw};
use super::teams;
use crate::Engine;
use crate::sessions::failed_start;

/// Its work may be half done, so the user decides whether the task goes to another.
fn terminal_gone(tx: &Tx, handle: &str) -> ApiResult<()> {
    for held in tx.dispatches_held_by(handle)?.iter().filter(|held| held.record.state == Some(WorkerState::Ready)) {
        with_live_dispatch(tx, &held.record.id, |graph, dispatch| {
            graph
                .stall(dispatch, Problem::new("Its terminal has closed.", "Release it, or mark the task as completed."))
        })?;
    }
    Ok(())
}

/// Runs after the sessions have been recovered. The conductor does the rest.
pub(crate) fn recover(tx: &Tx) -> ApiResult<()> {
    for run in tx.runs_that_are(RunStatus::Running)? {
        let team_changed = run.record.team.as_ref().map(|team| teams::last_changed(tx, team)).transpose()?;
        let changed_at = run.changed_at.max(team_changed.unwrap_or_default());
        with_run(tx, &run.record.id, |graph| {
            // The time while no engine ran is not the run's.
            let since = graph.run.record.running_since.replace(now()).unwrap_or(changed_at);
            graph.run.record.active_ms += (changed_at - since).max(0);
            Ok(())
        })?;
    }
    for run in tx.runs_that_are(RunStatus::Planning)?.into_iter().map(|run| run.record) {
        if run.counts.total() == 0 && tx.session(&SessionKey(run.coordinator)).is_err() {
            tx.erase_run(&run.id)?;
        }
    }
    let mut terminals = Vec::new();
    for live in tx.live_dispatches()? {
        match (live.record.state, &live.record.session_key) {
            (Some(WorkerState::Starting | WorkerState::OutcomeUnknown), key) => {
                let kept = key.as_ref().is_some_and(|key| is_live_session(tx, key));
                with_live_dispatch(tx, &live.record.id, |graph, dispatch| {
                    dispatch.record.state = Some(WorkerState::Ready);
                    if kept { Ok(()) } else { graph.end_and_tell(dispatch, Ending::Released(failed_start::cut_off())) }
                })?;
            }
            (Some(WorkerState::Ready), None) => terminals.push(live.record.to),
            _ => {}
        }
    }
    terminals.dedup();
    terminals.iter().try_for_each(|handle| terminal_gone(tx, handle))
}

/// Pauses each run that would otherwise start an agent at the next launch.
pub(crate) fn pause_for_quit(tx: &Tx) -> ApiResult<()> {
    let running = tx.runs_that_are(RunStatus::Running)?.into_iter().map(|run| run.record.id);
    let working =
        tx.attended_dispatches()?.into_iter().filter(|live| live.record.state.is_some()).map(|live| live.record.run);
    let mailed = tx.pending_mail()?.into_iter().filter_map(|mail| mail.record.run);
    for id in running.chain(working).chain(mailed).collect::<std::collections::BTreeSet<GraphId>>() {
        with_run(tx, &id, |graph| {
            if !matches!(graph.run.record.status, RunStatus::Planning | RunStatus::Completed | RunStatus::Cancelled) {
                graph
                    .run
                    .record
                    .pause
                    .get_or_insert_with(|| Problem::new("Coppice was quit.", "Resume it when you are ready."));
            }
            Ok(())
        })?;
    }
    Ok(())
}

pub(crate) fn session_deleted(tx: &Tx, key: &SessionKey) -> ApiResult<()> {
    for held in tx.dispatches_held_by(key.as_str())? {
        with_live_dispatch(tx, &held.record.id, |graph, dispatch| {
            let problem = Problem::new("Its session was deleted.", "Restore the session to see how far it got.");
            graph.end_and_tell(dispatch, Ending::Released(problem))?;
            // The delete does that, and it must be possible to undo it at once.
            dispatch.cleanup_due = false;
            Ok(())
        })?;
    }
    withdraw(tx, key.as_str())
}

impl Engine {
    pub(crate) async fn terminal_closed(&self, id: &TerminalId) {
        let id = id.clone();
        let _ = self.store.write_unsynced(move |tx| terminal_gone(tx, id.as_str())).await;
    }
}
