//! The host's part in a start. It reports the outcome, and `sessions.create` closes a start that failed.

use std::pin::Pin;

use coppice_api::sessions::StartStage;
use coppice_api::{ApiResult, Code, Problem};
use coppice_store::{Turn, Tx};
use tokio::sync::oneshot;

use super::{ActiveTurn, Host};
use crate::fail_point;
use crate::sessions::messages::claim_next;
use crate::sessions::{Role, failed_start};

pub(crate) struct StartFailure {
    pub stage: StartStage,
    /// The code of the error behind it, where that was not the agent's.
    pub code: Option<Code>,
    pub problem: Problem,
}

pub(crate) type StartReport = Pin<Box<dyn Future<Output = Result<(), StartFailure>> + Send>>;

pub(super) struct Start {
    report: oneshot::Sender<Result<(), StartFailure>>,
    pub stage: StartStage,
    is_worker: bool,
}

impl Start {
    /// Its folder is ready for the agent.
    pub fn is_prepared(&self) -> bool {
        self.stage != StartStage::SetupStart
    }
}

impl Host {
    /// `record` stores the session, and gives its first message.
    pub async fn open_start(
        &mut self,
        role: Role,
        record: impl FnOnce(&Tx) -> ApiResult<Option<Turn>> + Send + 'static,
    ) -> ApiResult<StartReport> {
        self.turn = self.engine.store.write(record).await?.map(ActiveTurn::unsent);
        if let (Role::Coordinator { briefing }, Some(turn)) = (&role, &mut self.turn) {
            turn.record.message.insert_str(0, briefing);
        }
        let (report, outcome) = oneshot::channel();
        let stage = StartStage::SetupStart;
        self.start = Some(Start { report, stage, is_worker: matches!(role, Role::Worker) });
        Ok(Box::pin(async move {
            outcome.await.unwrap_or_else(|_| Err(StartFailure { stage, code: None, problem: failed_start::cut_off() }))
        }))
    }

    pub async fn launch_start(&mut self) -> ApiResult<()> {
        self.reach(StartStage::TerminalCreate);
        Ok(())
    }

    pub async fn drop_start(&mut self) -> ApiResult<()> {
        (self.start, self.turn) = (None, None);
        Ok(())
    }

    pub(super) fn reach(&mut self, stage: StartStage) {
        if let Some(start) = &mut self.start {
            start.stage = stage;
        }
    }

    /// The stage for the store, which a launch reports if the engine dies.
    pub(super) fn start_stage(&self) -> Option<StartStage> {
        self.start.as_ref().map(|start| start.stage)
    }

    pub(super) async fn complete_start(&mut self) -> ApiResult<()> {
        if self.start.is_none() {
            return Ok(());
        }
        fail_point("start.accepted");
        let (key, free) = (self.key.clone(), self.turn.is_none());
        let completed = self.engine.settle(move |tx| {
            tx.update_session(&key, |stored| stored.start_stage = None)?;
            if free { claim_next(tx, &key) } else { Ok(None) }
        });
        if let Some(queued) = completed.await? {
            self.turn = Some(ActiveTurn::unsent(queued));
        }
        if let Some(start) = self.start.take() {
            let _ = start.report.send(Ok(()));
        }
        Ok(())
    }

    /// Gives `false` if no start is under way.
    pub(super) async fn fail_start(&mut self, problem: &Problem) -> bool {
        let Some(Start { report, stage, .. }) = self.start.take() else { return false };
        self.end_process().await;
        (self.turn, self.alarm) = (None, None);
        let _ = report.send(Err(StartFailure { stage, code: None, problem: problem.clone() }));
        true
    }

    /// A worker gets its preamble only while its dispatch is live. Otherwise this fails the start.
    pub(super) async fn has_authority(&mut self) -> ApiResult<bool> {
        if !self.start.as_ref().is_some_and(|start| start.is_worker) {
            return Ok(true);
        }
        self.reach(StartStage::Authority);
        let ended = Problem::new("The dispatch ended while its worker was starting.", "Start another worker.");
        Ok(self.is_held().await? || !self.fail_start(&ended).await)
    }

    /// Fails a start that has taken too long, unless its message may have arrived, in which case it gives `true`.
    pub async fn expire_start(&mut self, problem: Problem) -> ApiResult<bool> {
        let in_doubt = self.start_stage() == Some(StartStage::DispatchInput);
        if !in_doubt {
            self.fail_start(&problem).await;
        }
        Ok(in_doubt)
    }

    /// Gives `false` for a start that is kept: a worker that may have its preamble is resumed at the next launch.
    pub(super) async fn cut_off_start(&mut self) -> bool {
        let kept = self.start.as_ref().is_some_and(|start| start.is_worker && start.stage == StartStage::DispatchInput);
        !(kept && self.complete_start().await.is_ok()) && self.fail_start(&failed_start::cut_off()).await
    }

    /// The user has stopped a session that may be starting. Once its agent has the message, it is theirs to keep.
    pub(super) async fn cancel_start(&mut self) -> ApiResult<bool> {
        if self.start_stage() == Some(StartStage::DispatchInput) {
            self.complete_start().await?;
        }
        Ok(self.fail_start(&Problem::new("The session was stopped while it was starting.", "Start it again.")).await)
    }
}
