//! The one way in which a turn ends: by itself, by a stop, by a failure, by a quit or after a crash.

use coppice_api::approvals::ApprovalOutcome;
use coppice_api::chat::TurnStatus;
use coppice_api::notices::{Notice, NoticeAction, Variant};
use coppice_api::{ApiResult, Event, Problem, RunId, SessionKey};
use coppice_store::{Db, NewItem, TurnState, Tx};

use crate::orchestration::{put_in_doubt, teams};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Finished,
    Aborted,
    /// The engine stopped.
    Interrupted,
    /// Its run was paused.
    Paused,
    Failed(Problem, NoticeAction),
}

/// What goes on after the turn.
#[derive(Default)]
pub(crate) struct Spared {
    /// Messages that the agent has yet to accept or reject.
    pub turns: Vec<RunId>,
    /// Tools and requests, while the agent works in the background.
    pub work: bool,
}

impl Outcome {
    fn status(&self) -> TurnStatus {
        match self {
            Self::Finished => TurnStatus::Ok,
            Self::Aborted => TurnStatus::Aborted,
            Self::Interrupted | Self::Paused => TurnStatus::Interrupted,
            Self::Failed(..) => TurnStatus::Error,
        }
    }

    fn problem(&self) -> Option<&Problem> {
        if let Self::Failed(problem, _) = self { Some(problem) } else { None }
    }

    fn notice(&self) -> Option<Notice> {
        match self {
            Self::Finished => None,
            Self::Aborted => Some(Notice::new(Variant::Info, "Stopped", "")),
            Self::Paused => Some(Notice::new(Variant::Info, "Paused", "It goes on when its run is resumed.")),
            Self::Interrupted => Some(
                Notice::new(Variant::Warning, "Interrupted", "Coppice stopped during this turn.")
                    .offering(NoticeAction::Continue),
            ),
            Self::Failed(problem, action) => {
                let text = [std::slice::from_ref(&problem.message), &problem.next_steps].concat().join("\n");
                Some(Notice::new(Variant::Error, "The turn failed", text).offering(action.clone()))
            }
        }
    }
}

/// Its run, loop or team speaks for it.
pub(crate) fn is_unattended(db: &Db, key: &SessionKey) -> ApiResult<bool> {
    let looping = db.loop_of(key)?.is_some_and(|own| own.record.status.is_active());
    let in_team = teams::live_team_of(db, key.as_str())?.is_some();
    Ok(looping || in_team || db.dispatch_of_worker(key)?.is_some_and(|own| own.record.state.is_some()))
}

/// Leaves the session claiming nothing but what is `spared`.
pub(crate) fn settle(tx: &Tx, key: &SessionKey, outcome: &Outcome, spared: &Spared) -> ApiResult<()> {
    if !spared.work {
        tx.settle_approvals(key, None, ApprovalOutcome::Withdrawn, None)?;
        // A tool outside any turn is a setup or a check, which sees to its own line unless the engine dies.
        tx.cancel_running_tools(key, |tool| tool.run_id.is_none() && *outcome != Outcome::Interrupted)?;
    }
    let mut ended = tx.live_turns(key)?;
    ended.retain(|turn| !spared.turns.contains(&turn.run_id));
    for turn in &ended {
        tx.advance_turn(&turn.run_id, TurnState::Ended(outcome.status()), outcome.problem())?;
        let rejected = outcome.status() == TurnStatus::Error && turn.state == TurnState::Sending;
        if rejected || outcome.status() == TurnStatus::Interrupted {
            put_in_doubt(tx, &turn.run_id)?;
        }
    }
    if let Some((turn, notice)) = ended.last().zip(outcome.notice()) {
        tx.add_item(key, NewItem::notice(notice, Some(turn.run_id.clone())))?;
    }
    let worth_reading = !matches!(outcome, Outcome::Aborted | Outcome::Paused) && !is_unattended(tx, key)?;
    tx.update_session(key, |stored| {
        stored.session.activity = None;
        if !ended.is_empty() {
            stored.session.problem = outcome.problem().cloned();
            stored.session.unread |= worth_reading;
        }
    })?;
    teams::session_changed(tx, key)
}

/// Asks for a desktop notification.
pub(crate) fn call_attention(tx: &Tx, key: &SessionKey, message: &str) -> ApiResult<()> {
    const SHOWN_BYTES: usize = 200;
    let line = message.lines().next().unwrap_or_default();
    let message = line[..line.floor_char_boundary(SHOWN_BYTES)].to_owned();
    tx.record(Event::SessionAttention { session_key: key.clone(), title: tx.session(key)?.title, message });
    Ok(())
}
