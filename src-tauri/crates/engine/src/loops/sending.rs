//! Dispatch first, then commit: the count moves only once the agent has accepted the message.

use std::time::Duration;

use coppice_api::chat::TurnStatus;
use coppice_api::loops::{IterationOutcome, Loop, LoopStatus, LoopStrategy};
use coppice_api::notices::{Notice, Variant};
use coppice_api::{ApiResult, Code, SessionKey};
use coppice_store::loops::{Message, Stage, StoredLoop, Tally};
use coppice_store::{Db, NewItem, Turn, TurnState, Tx};
use futures_util::FutureExt;
use tokio::time::sleep_until;

use super::driver::{Driver, Halt, Step, at_rest, explained, within_tokens};
use super::hooks::INTERRUPTED;
use super::prompts;
use super::status::{close_iteration, iterations, open_iteration};
use crate::fail_point;
use crate::sessions::live_session;
use crate::sessions::messages::new_turn;

const FIRST_BACK_OFF: Duration = Duration::from_secs(1);

/// What stands between a loop and its next message, once its sessions are at rest.
enum Way {
    Clear {
        worker_gone: bool,
    },
    /// The user's message goes first.
    Queued(Turn),
    /// There is a newer turn to judge.
    Overtaken,
}

fn way(db: &Db, stored: &StoredLoop, message: Message) -> ApiResult<Option<Way>> {
    let Some(latest) = at_rest(db, &stored.record)? else { return Ok(None) };
    let worker_gone = live_session(db, stored.record.worker()).is_err();
    let workers = if worker_gone { None } else { db.next_queued_turn(stored.record.worker())? };
    Ok(Some(match workers.or(db.next_queued_turn(&stored.record.session_key)?) {
        Some(queued) => Way::Queued(queued),
        None if message != Message::default() && latest.map(|turn| turn.run_id) != stored.seen => Way::Overtaken,
        None => Way::Clear { worker_gone },
    }))
}

fn compose(tx: &Tx, stored: &mut StoredLoop, message: Message, fresh: Option<SessionKey>) -> ApiResult<Option<Turn>> {
    if !matches!(way(tx, stored, message)?, Some(Way::Clear { .. })) {
        return Ok(None);
    }
    let task = tx.loop_task(&stored.record.id)?;
    let text = prompts::for_worker(tx, &stored.record, &task.prompt, message, fresh.is_some())?;
    let images = if fresh.is_some() || !message.advances { task.images } else { Vec::new() };
    stored.record.worker_key = fresh.or(stored.record.worker_key.take());
    let turn = new_turn(stored.record.worker(), text, images, true)?;
    (stored.stage, stored.turn) = (Stage::Sending(message), Some(turn.run_id.clone()));
    Ok(Some(turn))
}

fn advance(tx: &Tx, stored: &mut StoredLoop) -> ApiResult<()> {
    close_iteration(tx, stored, IterationOutcome::Unfinished)?;
    let unjudged = || Tally { spent: stored.record.spent, ..stored.opening.clone() };
    stored.opening = stored.closing.take().unwrap_or_else(unjudged);
    stored.record.iteration += 1;
    open_iteration(tx, &stored.record)?;
    let Loop { session_key, iteration, max_iterations, worker_key, .. } = &stored.record;
    let notice = Notice::new(Variant::Info, "Ralph Loop", format!("Iteration {iteration} of {max_iterations}"));
    if worker_key.is_some() {
        tx.add_item(session_key, NewItem::notice(notice.clone(), None))?;
    }
    Ok(tx.post_notice(notice.about(session_key))?)
}

impl Driver {
    pub async fn send(&mut self, message: Message) -> Step {
        let record = &self.stored.record;
        if message.advances && record.iteration >= record.max_iterations {
            return Err(self.out_of_iterations().await?);
        }
        within_tokens(record)?;
        if message.advances {
            self.hold_back().await;
        }
        let stored = self.stored.clone();
        let worker_gone = match self.engine.when_settled(move |db| way(db, &stored, message)).await? {
            Way::Clear { worker_gone } => worker_gone,
            Way::Queued(turn) => return Ok(self.release(turn).await?),
            Way::Overtaken => return Ok(self.enter(Stage::Working).await?),
        };
        if message == Message::default() {
            self.mark_origin().await?;
        }
        let mut fresh = None;
        if self.stored.record.strategy == LoopStrategy::Reset && (message.advances || worker_gone) {
            fresh = Some(match self.start_worker().await {
                Ok(child) => child,
                Err(error) => return Err(self.refused("session_creation_rejected", explained(error.into())).await?),
            });
        }
        let to = fresh.clone().unwrap_or_else(|| self.stored.record.worker().clone());
        let composed = self.changing(move |tx, stored| compose(tx, stored, message, fresh));
        self.engine.with_host(&to, |host| host.offer(|tx| Ok(composed(tx)?.1)).boxed()).await?;
        Ok(self.reload().await?)
    }

    /// The settle window, or the back-off after an error.
    async fn hold_back(&self) {
        let settle = Duration::from_millis(self.engine.config().unwrap_or_default().loops.settle_ms.into());
        let errors = self.stored.closing.as_ref().and_then(|closing| closing.errors.checked_sub(1));
        let wait = errors.map_or(settle, |earlier| settle.max(FIRST_BACK_OFF * 2_u32.pow(earlier)));
        // A timer rounds up to the next millisecond, even for a time that has passed.
        if self.rested_at.elapsed() < wait {
            sleep_until(self.rested_at + wait).await;
        }
    }

    async fn release(&self, Turn { session_key, run_id, .. }: Turn) -> ApiResult<()> {
        match self.engine.with_host(&session_key, |host| host.hurry(run_id).boxed()).await {
            Err(error) if error.code != Code::InvalidState => Err(error),
            _ => Ok(()),
        }
    }

    pub async fn enter(&mut self, stage: Stage) -> ApiResult<()> {
        let entered = self.note(move |_, stored| {
            stored.stage = stage;
            Ok(())
        });
        entered.await
    }

    pub async fn await_acceptance(&mut self, message: Message) -> Step {
        let Some(run_id) = self.stored.turn.clone() else { return Ok(self.enter(Stage::Due(message)).await?) };
        let sent = run_id.clone();
        let unaccepted = self.engine.when_settled(move |db| {
            let turn = db.turn(&sent)?;
            Ok(match turn.state {
                _ if db.was_accepted(&sent)? => Some(None),
                TurnState::Ended(status) => Some(Some((status, turn.problem))),
                _ => None,
            })
        });
        match unaccepted.await? {
            None => self.count(message).await,
            Some((_, Some(problem))) => Err(self.refused("dispatch_rejected", explained(problem)).await?),
            Some((TurnStatus::Aborted, _)) if self.stored.excused.as_ref() != Some(&run_id) => {
                Err(Halt(LoopStatus::Paused, INTERRUPTED.to_owned()))
            }
            Some(_) => Ok(self.resume_after(run_id, message).await?),
        }
    }

    /// Has the message said again, marked as following one that was cut off.
    pub async fn resume_after(&mut self, turn: coppice_api::RunId, message: Message) -> ApiResult<()> {
        let due = self.note(move |_, stored| {
            (stored.stage, stored.seen) = (Stage::Due(Message { resumes: true, ..message }), Some(turn));
            Ok(())
        });
        due.await
    }

    async fn count(&mut self, message: Message) -> Step {
        if message.advances {
            fail_point("loop.accepted");
        }
        // The message itself is on disk, so a count that a power cut loses is made again.
        let counted = self.note(move |tx, stored| {
            stored.stage = Stage::Working;
            if message.advances { advance(tx, stored) } else { Ok(()) }
        });
        if let Err(error) = counted.await {
            let cause = explained(error.into());
            return Err(Halt(
                LoopStatus::Failed,
                format!("The message was sent, but the iteration commit failed. {cause}"),
            ));
        }
        if self.stored.record.worker_key.is_some() {
            self.dismiss_children().await?;
        }
        Ok(())
    }

    async fn last_outcome(&self) -> ApiResult<Option<IterationOutcome>> {
        let (id, number) = (self.stored.record.id.clone(), self.stored.record.iteration);
        self.engine.store.read(move |db| Ok(db.iteration(&id, number)?.iteration.outcome)).await
    }

    async fn refused(&self, code: &str, cause: String) -> ApiResult<Halt> {
        let what = match self.last_outcome().await? {
            Some(IterationOutcome::CheckFailed | IterationOutcome::Rejected) => "Verification continuation rejected",
            _ => "The agent did not take the message",
        };
        Ok(Halt(LoopStatus::Failed, format!("{what} ({code}): {cause}")))
    }

    async fn out_of_iterations(&self) -> ApiResult<Halt> {
        let last = match self.last_outcome().await? {
            Some(IterationOutcome::CheckFailed) => "the check still fails",
            Some(IterationOutcome::Rejected) => "the verifier still does not accept the work",
            Some(IterationOutcome::Errored) => "the last turn ended in an error",
            _ => "the agent has not reported the task as done",
        };
        let used = iterations(self.stored.record.max_iterations);
        Ok(Halt(LoopStatus::Exhausted, format!("It has used its {used}, and {last}.")))
    }
}
