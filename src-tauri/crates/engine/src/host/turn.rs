//! The turn under way, from the moment its message leaves the queue.

use std::time::Duration;

use coppice_agents::{Command, Image, Message};
use coppice_api::notices::NoticeAction;
use coppice_api::sessions::{Activity, StartStage};
use coppice_api::{ApiResult, Millis, Problem, RunId, now};
use coppice_store::Turn;
use tokio::time::Instant;

use super::start::Start;
use super::{Alarm, Host};
use crate::drafts::read_image;
use crate::fail_point;
use crate::sessions::messages::claim_next;
use crate::sessions::settle::{Outcome, Spared, call_attention, is_unattended, settle};

/// How long an agent has to heed an interrupt before its process is ended.
const INTERRUPT_GRACE: Duration = Duration::from_secs(5);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    Unsent,
    Sent,
    Accepted,
}

pub(super) struct ActiveTurn {
    pub record: Turn,
    pub progress: Progress,
    pub aborted: bool,
    /// The user has sent more since aborting, which releases the queue.
    pub followed: bool,
    /// The session's activity says that the agent is held up.
    pub delayed: bool,
    pub checkpointed: bool,
    retries: u32,
}

/// A message sent into a turn, which the agent has not accepted.
pub(super) struct Steered {
    pub record: Turn,
    /// It came too late, and is owed a turn of its own.
    pub rejected: bool,
}

impl ActiveTurn {
    pub fn unsent(record: Turn) -> Self {
        Self {
            record,
            progress: Progress::Unsent,
            aborted: false,
            followed: false,
            delayed: false,
            checkpointed: false,
            retries: 0,
        }
    }

    pub fn accepted(record: Turn) -> Self {
        Self { progress: Progress::Accepted, ..Self::unsent(record) }
    }
}

impl Host {
    /// Does whatever the present state calls for. It runs after every call and event.
    pub(super) async fn advance(&mut self) -> ApiResult<()> {
        if self.turn.is_none() && self.steered.first().is_some_and(|steered| steered.rejected) {
            self.turn = Some(ActiveTurn::unsent(self.steered.remove(0).record));
        }
        if self.turn.is_some() && matches!(self.alarm, Some((_, Alarm::Idle))) {
            self.alarm = None;
        }
        let unsent = self.turn.as_ref().is_some_and(|turn| turn.progress == Progress::Unsent);
        let at_rest = self.turn.is_none() && self.steered.is_empty() && self.start.is_none();
        let waits_out_limit = matches!(self.alarm, Some((_, Alarm::Retry)));
        if waits_out_limit || !self.start.as_ref().is_none_or(Start::is_prepared) {
            return Ok(());
        }
        if let Some(process) =
            self.process.as_mut().filter(|process| unsent && process.is_ready() && self.start.is_none())
        {
            process.check_folder(&self.engine).await;
        }
        if (unsent || at_rest) && self.process.as_ref().is_some_and(|process| process.stale) {
            self.end_process().await;
            self.release_work().await?;
        }
        match &self.process {
            None if unsent || self.start.is_some() => {
                self.launch().await?;
                // The agent starts meanwhile.
                self.checkpoint().await?;
            }
            Some(process) if unsent && process.is_ready() => self.send().await?,
            Some(_) if at_rest && self.alarm.is_none() => {
                let idle_seconds = self.engine.config().unwrap_or_default().idle_seconds.max(1);
                self.alarm = Some((Instant::now() + Duration::from_secs(idle_seconds.into()), Alarm::Idle));
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) async fn compose(&self, turn: &Turn) -> ApiResult<Message> {
        let mut images = Vec::new();
        for id in turn.images.clone() {
            let image = self.engine.store.read(move |db| read_image(db, &id)).await?;
            images.push(Image { media_type: image.media_type, base64: image.data });
        }
        Ok(Message { id: turn.run_id.clone(), text: turn.message.clone(), images })
    }

    async fn send(&mut self) -> ApiResult<()> {
        self.checkpoint().await?;
        if !self.has_authority().await? {
            return Ok(());
        }
        let Some(turn) = &self.turn else { return Ok(()) };
        let mut message = self.compose(&turn.record).await?;
        self.reach(StartStage::DispatchInput);
        let Some((turn, process)) = self.turn.as_mut().zip(self.process.as_ref()) else { return Ok(()) };
        if let Some(recap) = process.recap.as_ref().filter(|_| super::recap::fits(&message.text)) {
            message.text.insert_str(0, recap);
        }
        fail_point("send.recorded");
        process.agent.send(Command::Send(message));
        turn.progress = Progress::Sent;
        let stage = self.start_stage();
        self.update(move |stored| (stored.start_stage, stored.session.activity) = (stage, None)).await?;
        Ok(())
    }

    /// The turn stays under way, and goes on when the limit has passed.
    pub(super) async fn wait_out_limit(&mut self, resets_at: Option<Millis>) -> ApiResult<()> {
        let Some(turn) = &mut self.turn else { return Ok(()) };
        let backoff = FIRST_RETRY.saturating_mul(2_u32.saturating_pow(turn.retries)).min(LONGEST_RETRY);
        let told = resets_at.and_then(|time| u64::try_from(time - now()).ok()).map(Duration::from_millis);
        let wait = told.map_or(backoff, |told| told.max(backoff / 2));
        if turn.progress == Progress::Accepted {
            turn.record.message =
                "A rate limit stopped you, and has now passed. Continue from where you were.".to_owned();
            turn.record.images.clear();
        }
        (turn.progress, turn.retries) = (Progress::Unsent, turn.retries + 1);
        self.alarm = Some((Instant::now() + wait, Alarm::Retry));
        self.show_delay("Rate limited".to_owned(), Some(now() + wait.as_millis() as Millis)).await
    }

    pub(super) async fn show_delay(&mut self, text: String, until: Option<Millis>) -> ApiResult<()> {
        let Some(turn) = &mut self.turn else { return Ok(()) };
        turn.delayed = true;
        self.update(move |stored| stored.session.activity = Some(Activity { text, until })).await?;
        self.complete_start().await
    }

    pub async fn abort(&mut self) -> ApiResult<()> {
        if self.cancel_start().await? {
            return Ok(());
        }
        let Some(turn) = &mut self.turn else { return self.stored().await.map(drop) };
        turn.followed = false;
        if std::mem::replace(&mut turn.aborted, true) {
            return Ok(());
        }
        match &self.process {
            Some(process) if turn.progress != Progress::Unsent => {
                process.agent.send(Command::Interrupt);
                self.alarm = Some((Instant::now() + INTERRUPT_GRACE, Alarm::ForceStop));
                Ok(())
            }
            _ => self.end_turn(Outcome::Aborted).await,
        }
    }

    /// Only if this is the turn under way.
    pub async fn abort_turn(&mut self, run_id: RunId) -> ApiResult<()> {
        let mut live =
            self.turn.iter().map(|turn| &turn.record).chain(self.steered.iter().map(|steered| &steered.record));
        if live.any(|turn| turn.run_id == run_id) { self.abort().await } else { Ok(()) }
    }

    pub(super) async fn force_abort(&mut self) -> ApiResult<()> {
        self.end_process().await;
        self.end_turn(Outcome::Aborted).await
    }

    pub async fn stop(&mut self) -> ApiResult<()> {
        if self.cancel_start().await? {
            return Ok(());
        }
        if let Some(turn) = &mut self.turn {
            turn.followed = false;
        }
        self.force_abort().await
    }

    /// Frees the agent's process, and leaves its turn to be continued.
    pub async fn pause(&mut self) -> ApiResult<()> {
        self.end_process().await;
        self.end_turn(Outcome::Paused).await
    }

    pub(super) async fn quit(&mut self) {
        if self.cut_off_start().await || (self.process.is_none() && self.turn.is_none()) {
            return;
        }
        self.end_process().await;
        if let Err(error) = self.end_turn(Outcome::Interrupted).await {
            tracing::error!(session = %self.key, %error, "the next launch must settle this session");
        }
    }

    /// Ends the start or the turn with a failure.
    pub(super) async fn fail(&mut self, outcome: Outcome) -> ApiResult<()> {
        match &outcome {
            Outcome::Failed(problem, _) if self.fail_start(problem).await => Ok(()),
            _ => self.end_turn(outcome).await,
        }
    }

    /// Coppice itself has failed, so the agent must not go on unrecorded.
    pub(super) async fn give_up(&mut self, problem: Problem) -> ApiResult<()> {
        self.end_process().await;
        self.fail(Outcome::Failed(problem, NoticeAction::Continue)).await
    }

    /// Settles the tools and requests of a process that has gone between turns.
    pub(super) async fn release_work(&mut self) -> ApiResult<()> {
        self.flush().await?;
        let key = self.key.clone();
        let turns = self.turn.iter().map(|turn| &turn.record).chain(self.steered.iter().map(|steered| &steered.record));
        let spared = Spared { turns: turns.map(|turn| turn.run_id.clone()).collect(), work: false };
        self.engine.settle(move |tx| settle(tx, &key, &Outcome::Aborted, &spared)).await
    }

    pub(super) async fn end_turn(&mut self, outcome: Outcome) -> ApiResult<()> {
        let turn = self.turn.take();
        let (aborted, followed) = turn.as_ref().map_or((false, false), |turn| (turn.aborted, turn.followed));
        let outcome = if aborted && matches!(outcome, Outcome::Failed(..)) { Outcome::Aborted } else { outcome };
        let goes_on = !matches!(outcome, Outcome::Interrupted | Outcome::Paused)
            && if aborted { followed } else { outcome == Outcome::Finished };
        let alive = self.process.is_some();
        self.steered.retain(|steered| alive && (goes_on || !steered.rejected));
        let spared = Spared {
            turns: self.steered.iter().map(|steered| steered.record.run_id.clone()).collect(),
            work: self.process.as_ref().is_some_and(|process| process.background),
        };
        self.alarm = None;
        self.flush().await?;
        self.transcript.end_turn(spared.work);
        if let Some(process) = self.process.as_mut().filter(|_| !spared.work) {
            process.asks.clear();
        }
        let checkpointed = turn.as_ref().filter(|turn| turn.checkpointed).map(|turn| turn.record.run_id.clone());
        let notify = turn.is_some_and(|turn| turn.record.notify) && !aborted && self.engine.wants_notifications();
        let key = self.key.clone();
        let settled = self.engine.settle(move |tx| {
            settle(tx, &key, &outcome, &spared)?;
            let next = if goes_on && spared.turns.is_empty() { claim_next(tx, &key)? } else { None };
            let attended = !is_unattended(tx, &key)?;
            let notify = notify && attended;
            match &outcome {
                Outcome::Finished if notify && next.is_none() => call_attention(tx, &key, "The agent has finished.")?,
                Outcome::Failed(problem, _) if notify => call_attention(tx, &key, &problem.message)?,
                _ => {}
            }
            Ok((next, attended))
        });
        let (next, attended) = settled.await?;
        self.turn = next.map(ActiveTurn::unsent);
        // Otherwise the next turn's checkpoint serves as this one's end.
        if let Some(run_id) = checkpointed.filter(|_| attended && self.turn.is_none()) {
            self.close_checkpoint(run_id);
        }
        self.engine.index_soon();
        Ok(())
    }
}
