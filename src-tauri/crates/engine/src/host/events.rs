//! What each of the agent's events means for its session.

use coppice_agents::{AgentEvent, Ending, Failure, FailureKind, UsageReport};
use coppice_api::notices::{Notice, Variant};
use coppice_api::sessions::StartStage;
use coppice_api::{ApiResult, RunId};
use coppice_store::checkpoints::{Resumption, Thread};
use coppice_store::{NewItem, StoredSession, Turn, TurnState};

use super::asks::Asker;
use super::turn::{ActiveTurn, Progress, Steered};
use super::{Host, recap};
use crate::orchestration::teams;
use crate::sessions::settle::Outcome;
use crate::{fail_point, loops};

impl Host {
    pub(super) async fn on_event(&mut self, event: Option<AgentEvent>) -> ApiResult<()> {
        let vanished = || Failure { kind: FailureKind::Other, message: "The agent's driver failed.".to_owned() };
        let Some(event) = self.transcript.take(event.unwrap_or_else(|| AgentEvent::Exited(vanished()))) else {
            return self.on_output().await;
        };
        self.flush().await?;
        let Some(process) = &mut self.process else { return Ok(()) };
        match event {
            AgentEvent::Ready { conversation, resumed } => {
                process.conversation = Some(conversation);
                self.on_ready(resumed).await
            }
            AgentEvent::Conversation(id) => {
                process.conversation = Some(id.clone());
                let known = process.recap.is_none();
                let rename = move |stored: &mut StoredSession| {
                    stored.conversation = stored.conversation.take().map(|old| if known { id } else { old });
                };
                self.update(rename).await.map(drop)
            }
            AgentEvent::Mark(mark) => {
                let conversation = process.conversation.clone();
                let note = move |stored: &mut StoredSession| {
                    if stored.conversation == conversation {
                        stored.thread.mark = Some(mark);
                    }
                };
                self.update(note).await.map(drop)
            }
            AgentEvent::Options(options) => {
                process.can_steer = options.can_steer;
                let key = self.key.clone();
                self.engine.store.write_unsynced(move |tx| Ok(tx.set_session_options(&key, options)?)).await
            }
            AgentEvent::Background(running) => {
                process.background = running;
                Ok(())
            }
            AgentEvent::Accepted(run_id) => self.on_accepted(run_id).await,
            AgentEvent::Rejected(run_id, failure) => self.on_rejected(&run_id, failure).await,
            AgentEvent::TurnBegan => self.on_turn_began().await,
            AgentEvent::Asked { request, what } => self.on_asked(Asker::Agent(request), what).await,
            AgentEvent::AskWithdrawn { request } => self.on_ask_withdrawn(&request).await,
            AgentEvent::CostSoFar(counted) => {
                let rebase = move |stored: &mut StoredSession| {
                    stored.earlier_cost = stored.session.usage.cost_usd.unwrap_or_default() - counted;
                };
                self.update(rebase).await.map(drop)
            }
            AgentEvent::Usage(report) => self.on_usage(report).await,
            AgentEvent::Delayed { reason, until } => self.show_delay(reason, until).await,
            AgentEvent::TurnEnded(_) if self.turn.is_none() => Ok(()),
            AgentEvent::TurnEnded(Ok(ending)) => {
                self.complete_start().await?;
                self.end_turn(if ending == Ending::Finished { Outcome::Finished } else { Outcome::Aborted }).await
            }
            AgentEvent::TurnEnded(Err(failure)) => self.on_failure(failure).await,
            AgentEvent::Exited(failure) => {
                tracing::warn!(session = %self.key, %failure, "an agent has exited");
                let (never_ran, outcome) = (failure.kind == FailureKind::NotStarted, process.explain(failure));
                if never_ran {
                    self.reach(StartStage::TerminalCreate);
                }
                self.end_process().await;
                self.fail(outcome).await
            }
            AgentEvent::Text { .. }
            | AgentEvent::Thinking { .. }
            | AgentEvent::Tool { .. }
            | AgentEvent::ToolOutput { .. }
            | AgentEvent::Plan(_)
            | AgentEvent::Notice { .. }
            | AgentEvent::Unknown(_) => Ok(()),
        }
    }

    /// Output ends a delay.
    pub(super) async fn on_output(&mut self) -> ApiResult<()> {
        let running = self.turn.as_mut().filter(|turn| turn.progress != Progress::Unsent);
        if running.is_some_and(|turn| std::mem::take(&mut turn.delayed)) {
            self.update(|stored| stored.session.activity = None).await?;
        }
        if self.transcript.is_overdue() { self.flush().await } else { Ok(()) }
    }

    async fn on_usage(&mut self, report: UsageReport) -> ApiResult<()> {
        let (key, conversation) =
            (self.key.clone(), self.process.as_ref().and_then(|process| process.conversation.clone()));
        let added = self.engine.store.write_unsynced(move |tx| {
            conversation
                .zip(report.total_cost_usd)
                .map(|(id, cost)| tx.set_conversation_cost(&id, cost))
                .transpose()?;
            let before = tx.session(&key)?.usage;
            let after = tx.update_session(&key, |stored| add_usage(stored, &report))?.usage;
            tx.count_usage(&key, &before, &after)?;
            loops::charge(tx, &key, &before, &after)
        });
        added.await?;
        self.engine.stir();
        Ok(())
    }

    async fn on_ready(&mut self, resumed: bool) -> ApiResult<()> {
        let (key, current) = (self.key.clone(), self.turn.as_ref().map(|turn| turn.record.run_id.clone()));
        let ready = self.engine.store.write_unsynced(move |tx| {
            let StoredSession { session, conversation, thread, .. } = tx.stored_session(&key)?;
            let by_design = thread.resumption == Resumption::Recap;
            let forgotten = !resumed && !by_design && conversation.is_some();
            let recap = (forgotten || by_design).then(|| recap::write(tx, &key, current.as_ref())).transpose()?;
            let moved = thread.moved_from.map(|from| recap::moved(&from, &session.spawned_cwd));
            let recap = moved.into_iter().chain(recap).reduce(|moved, recap| moved + &recap);
            if forgotten {
                let text = "The agent no longer knows this conversation, so a new one starts from a summary of it.";
                tx.add_item(&key, NewItem::notice(Notice::new(Variant::Warning, "New conversation", text), current))?;
            }
            let counted = conversation.filter(|_| resumed).map_or(Ok(0.0), |id| tx.conversation_cost(&id))?;
            let session = tx.update_session(&key, |stored| {
                stored.session.activity = None;
                stored.earlier_cost = stored.session.usage.cost_usd.unwrap_or_default() - counted;
            })?;
            Ok((session, recap))
        });
        let (session, recap) = ready.await?;
        if let Some(process) = &mut self.process {
            process.recap = recap;
            process.follow(&session);
        }
        fail_point("start.ready");
        if self.turn.is_none() { self.complete_start().await } else { Ok(()) }
    }

    async fn on_accepted(&mut self, run_id: RunId) -> ApiResult<()> {
        let steered = self.steered.iter().position(|steered| steered.record.run_id == run_id);
        match (steered.map(|index| self.steered.remove(index).record), &mut self.turn) {
            (Some(_joined), Some(_)) => {}
            (Some(record), turn) => *turn = Some(ActiveTurn::accepted(record)),
            (None, Some(turn)) if turn.record.run_id == run_id => turn.progress = Progress::Accepted,
            (None, _) => return self.on_turn_began().await,
        }
        let Some((turn, process)) = self.turn.as_ref().zip(self.process.as_mut()) else { return Ok(()) };
        process.recap.take_if(|_| recap::fits(&turn.record.message));
        // Until the new conversation has had its summary, it is not the one to resume.
        let conversation = process.conversation.clone().filter(|_| process.recap.is_none());
        self.transcript.attribute_to(&turn.record.run_id);
        let key = self.key.clone();
        let running = self.engine.store.write_unsynced(move |tx| {
            tx.advance_turn(&run_id, TurnState::Running, None)?;
            tx.update_session(&key, |stored| {
                if conversation.is_some() {
                    (stored.conversation, stored.thread) = (conversation, Thread::default());
                }
            })?;
            Ok(())
        });
        running.await?;
        self.engine.stir();
        self.complete_start().await
    }

    async fn on_rejected(&mut self, run_id: &RunId, failure: Failure) -> ApiResult<()> {
        if let Some(steered) = self.steered.iter_mut().find(|steered| steered.record.run_id == *run_id) {
            steered.rejected = true;
        } else if self.turn.as_ref().is_some_and(|turn| turn.record.run_id == *run_id) {
            self.on_failure(failure).await?;
        }
        Ok(())
    }

    async fn on_failure(&mut self, failure: Failure) -> ApiResult<()> {
        let Some((turn, process)) = self.turn.as_ref().zip(self.process.as_mut()) else { return Ok(()) };
        if let (FailureKind::RateLimited { resets_at }, false) = (failure.kind, turn.aborted) {
            return self.wait_out_limit(resets_at).await;
        }
        // An agent reads its credentials as it starts.
        process.stale |= failure.kind == FailureKind::SignedOut;
        let outcome = process.explain(failure);
        self.fail(outcome).await
    }

    /// A message that was on its way as the agent began is now as good as steered into that turn.
    async fn on_turn_began(&mut self) -> ApiResult<()> {
        if self.turn.as_ref().is_some_and(|turn| turn.progress == Progress::Accepted) {
            return Ok(());
        }
        if let Some(ActiveTurn { record, progress, .. }) = self.turn.take() {
            self.steered.insert(0, Steered { record, rejected: progress == Progress::Unsent });
        }
        let record = Turn {
            run_id: RunId::fresh(),
            session_key: self.key.clone(),
            state: TurnState::Sending,
            message: String::new(),
            images: Vec::new(),
            notify: true,
            problem: None,
        };
        self.transcript.attribute_to(&record.run_id);
        (self.turn, self.alarm) = (Some(ActiveTurn::accepted(record.clone())), None);
        let began = self.engine.store.write_unsynced(move |tx| {
            tx.add_turn(&record, None)?;
            tx.advance_turn(&record.run_id, TurnState::Running, None)?;
            tx.update_session(&record.session_key, |stored| stored.session.activity = None)?;
            teams::session_changed(tx, &record.session_key)
        });
        began.await
    }
}

fn add_usage(stored: &mut StoredSession, report: &UsageReport) {
    let usage = &mut stored.session.usage;
    usage.input_tokens = usage.input_tokens.saturating_add(report.input_tokens);
    usage.output_tokens = usage.output_tokens.saturating_add(report.output_tokens);
    // A total that has fallen has started again.
    if let Some((cost, so_far)) = report.total_cost_usd.zip(usage.cost_usd.or(Some(0.0)))
        && stored.earlier_cost + cost < so_far - 1e-9
    {
        stored.earlier_cost = so_far;
    }
    usage.cost_usd = report.total_cost_usd.map(|cost| stored.earlier_cost + cost).or(usage.cost_usd);
    usage.context_tokens = report.context_tokens.or(usage.context_tokens);
    usage.context_window = report.context_window.or(usage.context_window);
}
