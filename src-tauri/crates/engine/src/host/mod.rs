//! One task for each session that has something running. It owns the agent's process and the turn under way,
//! and takes calls and the agent's events one at a time, so that none of them can race.

mod asks;
mod checkpoint;
mod events;
mod process;
mod queue;
mod recap;
mod registry;
mod start;
mod transcript;
mod turn;

use std::future::pending;

use coppice_api::sessions::Session;
use coppice_api::{ApiResult, SessionKey};
use coppice_store::StoredSession;
use process::Process;
pub(crate) use queue::{Delivery, Placing};
pub(crate) use registry::Hosts;
use registry::Inbox;
use start::Start;
pub(crate) use start::{StartFailure, StartReport};
use tokio::time::{Instant, sleep_until};
use transcript::Transcript;
use turn::{ActiveTurn, Steered};

use crate::Engine;
use crate::sessions::live_session;

pub(crate) struct Host {
    engine: Engine,
    key: SessionKey,
    start: Option<Start>,
    process: Option<Process>,
    turn: Option<ActiveTurn>,
    steered: Vec<Steered>,
    transcript: Transcript,
    alarm: Option<(Instant, Alarm)>,
    /// Why its files have no checkpoints.
    unrecordable: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Alarm {
    /// A rate limit has passed.
    Retry,
    /// The agent has ignored an interrupt.
    ForceStop,
    Idle,
}

async fn at(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => pending().await,
    }
}

impl Host {
    fn new(engine: Engine, key: SessionKey) -> Self {
        let (steered, transcript) = (Vec::new(), Transcript::default());
        Self {
            engine,
            key,
            start: None,
            process: None,
            turn: None,
            steered,
            transcript,
            alarm: None,
            unrecordable: None,
        }
    }

    async fn run(mut self, inbox: &mut Inbox) {
        let quitting = self.engine.life.quitting.clone();
        loop {
            let agent_event = async {
                match &mut self.process {
                    Some(process) => process.agent.next().await,
                    None => pending().await,
                }
            };
            let handled = tokio::select! {
                biased;
                () = quitting.cancelled() => return self.quit().await,
                job = inbox.next() => {
                    let flushed = self.flush().await;
                    job(&mut self).await;
                    flushed
                }
                () = at(self.alarm.map(|(time, _)| time)) => self.on_alarm().await,
                () = at(self.transcript.due()) => self.flush().await,
                event = agent_event => self.on_event(event).await,
            };
            if let Err(error) = if handled.is_ok() { self.advance().await } else { handled } {
                tracing::error!(session = %self.key, %error, "a session's host gave up");
                let _ = self.give_up(error.into()).await;
            }
            let at_rest = self.start.is_none() && self.process.is_none() && self.turn.is_none();
            if at_rest && inbox.close_if_empty() {
                return;
            }
        }
    }

    async fn on_alarm(&mut self) -> ApiResult<()> {
        match self.alarm.take() {
            Some((_, Alarm::ForceStop)) => self.force_abort().await,
            Some((_, Alarm::Idle)) if self.process.as_ref().is_some_and(Process::has_nothing_running) => {
                if !self.is_held().await? {
                    self.end_process().await;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// A change to the session that need not outlive a power cut.
    async fn update(&self, change: impl FnOnce(&mut StoredSession) + Send + 'static) -> ApiResult<Session> {
        let key = self.key.clone();
        self.engine.store.write_unsynced(move |tx| Ok(tx.update_session(&key, change)?)).await
    }

    async fn stored(&self) -> ApiResult<StoredSession> {
        let key = self.key.clone();
        self.engine.store.read(move |db| Ok(db.stored_session(&key)?)).await
    }

    /// Whether a live dispatch holds the session.
    async fn is_held(&self) -> ApiResult<bool> {
        let key = self.key.clone();
        self.engine.store.read(move |db| Ok(!db.dispatches_held_by(key.as_str())?.is_empty())).await
    }

    /// Changes the session, and passes a new model or permission mode on to its agent.
    pub async fn reconfigure(
        &mut self,
        change: impl FnOnce(&mut StoredSession) + Send + 'static,
    ) -> ApiResult<Session> {
        let key = self.key.clone();
        let changed = self.engine.store.write(move |tx| {
            live_session(tx, &key)?;
            Ok(tx.update_session(&key, change)?)
        });
        let session = changed.await?;
        if let Some(process) = &mut self.process {
            process.follow(&session);
        }
        Ok(session)
    }
}
