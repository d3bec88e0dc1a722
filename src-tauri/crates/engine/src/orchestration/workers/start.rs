//! Starts a session of its own for a task.

use std::time::Duration;

use coppice_api::orchestration::*;
use coppice_api::sessions::{PermissionMode, SessionCreated, SessionsCreate, StartStage};
use coppice_api::{ApiError, ApiResult, Code, DispatchId, Handle, Problem, SessionKey};
use coppice_store::orchestration::{StoredDispatch, StoredTask};
use coppice_store::{Db, Tx};
use futures_util::FutureExt;
use tokio::sync::oneshot;

use crate::lifecycle::quitting;
use crate::orchestration::attempts::{
    Claimant, Ending, ensure_ready, new_dispatch, not_startable, too_deep, with_live_dispatch,
};
use crate::orchestration::graph::{Graph, with_task};
use crate::orchestration::prompts;
use crate::server::Caller;
use crate::sessions::Role;
use crate::{Call, Engine, fail_point};

const DEFAULT_TIMEOUT_MS: u64 = 600_000;

pub(in crate::orchestration) struct Hire {
    pub agent: String,
    pub mode: PermissionMode,
    /// Absent for the scheduler.
    pub from: Option<String>,
    pub starter_depth: u32,
}

/// A claimed task, and the session to start for it.
pub(in crate::orchestration) struct Hired {
    id: DispatchId,
    session: SessionsCreate,
}

pub(in crate::orchestration) fn live_workers(db: &Db) -> ApiResult<u32> {
    Ok(db.attended_dispatches()?.iter().filter(|each| each.own_session && each.record.state.is_some()).count() as u32)
}

impl Graph<'_> {
    pub fn hire(&mut self, task: &mut StoredTask, Hire { agent, mode, from, starter_depth }: Hire) -> ApiResult<Hired> {
        let key = SessionKey::fresh();
        let mut dispatch = new_dispatch(task, key.to_string(), from, WorkerState::Starting);
        (dispatch.own_session, dispatch.told) = (true, true);
        dispatch.record.depth = dispatch.record.depth.max(starter_depth + 1);
        (dispatch.record.agent, dispatch.record.session_key) = (Some(agent.clone()), Some(key.clone()));
        self.claim(task, Claimant::Worker, &dispatch)?;
        let run = &self.run.record;
        let session = SessionsCreate {
            key: Some(key),
            model: run
                .schedule
                .as_ref()
                .filter(|schedule| schedule.agent == agent)
                .and_then(|schedule| schedule.model.clone()),
            agent_id: agent,
            cwd: run.cwd.clone(),
            worktree_base_ref: Some(run.branch.clone()),
            title: Some(task.record.title.clone()).filter(|title| !title.is_empty()),
            message: Some(prompts::preamble(self.tx, &dispatch.record, None)?),
            permission_mode: Some(task.widest_mode.map_or(mode, |widest| mode.min(widest))),
            ..SessionsCreate::default()
        };
        Ok(Hired { id: dispatch.record.id, session })
    }
}

fn receipt(dispatch: &StoredDispatch, state: ReceiptState, stage: StartStage) -> Receipt {
    let Dispatch { id, session_key, worktree_id, problem, .. } = dispatch.record.clone();
    let (error, next_steps) =
        problem.filter(|_| state == ReceiptState::Failed).map(|problem| (problem.message, problem.next_steps)).unzip();
    Receipt { state, stage, dispatch_id: id, session_key, worktree_id, error, next_steps }
}

fn stage_of(error: &ApiError) -> StartStage {
    let stage = error.data.get("stage").and_then(|stage| stage.as_str()?.parse().ok());
    stage.unwrap_or(StartStage::WorktreeCreate)
}

/// Records how the start went. A dispatch that was ended meanwhile cannot be bound to the new process.
fn conclude(tx: &Tx, id: &DispatchId, started: ApiResult<SessionCreated>, quitting: bool) -> ApiResult<Receipt> {
    let succeeded = started.is_ok();
    let concluded = with_live_dispatch(tx, id, |graph, dispatch| match started {
        Ok(created) => {
            dispatch.record.worktree_id = created.worktree.map(|worktree| worktree.id);
            if matches!(dispatch.record.state, Some(WorkerState::Starting | WorkerState::OutcomeUnknown)) {
                dispatch.record.state = Some(WorkerState::Ready);
            }
            Ok(receipt(dispatch, ReceiptState::Ready, StartStage::DispatchInput))
        }
        Err(error) => {
            let (stage, problem) = (stage_of(&error), Problem::from(error));
            let unanswered = dispatch.record.state == Some(WorkerState::OutcomeUnknown);
            let task = graph.end_attempt(
                dispatch,
                if quitting { Ending::Released(problem.clone()) } else { Ending::Failed(problem.clone()) },
            )?;
            if unanswered {
                graph.mail_result(dispatch, &task)?;
            }
            // The cause is not the task's, so it would fail every other task too.
            if task.status == TaskStatus::Failed
                && stage != StartStage::DispatchInput
                && dispatch.record.from.is_none()
                && graph.run.record.counts.ready > 0
            {
                graph.pause_because(problem)?;
            }
            Ok(receipt(dispatch, ReceiptState::Failed, stage))
        }
    })?;
    let ended = tx.dispatch(id)?;
    Ok(concluded.unwrap_or_else(|| match ended.report {
        Some(_) if succeeded => receipt(&ended, ReceiptState::Ready, StartStage::DispatchInput),
        _ => receipt(&ended, ReceiptState::Failed, StartStage::Authority),
    }))
}

impl Engine {
    /// The start goes on whether or not its receipt is waited for.
    pub(in crate::orchestration) fn start_worker(
        &self,
        Hired { id, session }: Hired,
    ) -> oneshot::Receiver<ApiResult<Receipt>> {
        let (engine, (report, receipt)) = (self.clone(), oneshot::channel());
        self.spawn(self.life.calls.track_future(async move {
            fail_point("worker.claimed");
            let started = engine.create_session(session, Role::Worker).boxed().await;
            fail_point("worker.started");
            let quitting = engine.life.quitting.is_cancelled();
            let _ = report.send(engine.settle(move |tx| conclude(tx, &id, started, quitting)).await);
        }));
        receipt
    }

    /// Gives a receipt if the preamble may have arrived. Otherwise the start is made to fail.
    async fn give_up_waiting(&self, id: DispatchId, key: SessionKey, waited: Duration) -> ApiResult<Option<Receipt>> {
        let problem = Problem::new(
            format!("The worker had not started after {waited:?}."),
            "Try again, with a longer `timeoutMs`.",
        );
        if !self.with_host(&key, |host| host.expire_start(problem).boxed()).await? {
            return Ok(None);
        }
        let marked = self.store.write(move |tx| {
            let unknown = with_live_dispatch(tx, &id, |_, dispatch| {
                Ok((dispatch.record.state == Some(WorkerState::Starting)).then(|| {
                    dispatch.record.state = Some(WorkerState::OutcomeUnknown);
                    dispatch.record.worktree_id = tx.session(&key).ok().and_then(|session| Some(session.worktree?.id));
                    receipt(dispatch, ReceiptState::OutcomeUnknown, StartStage::DispatchInput)
                }))
            });
            Ok(unknown?.flatten())
        });
        marked.await
    }
}

/// With a `retryOf` that fits, a failed task is ready again.
fn retry(graph: &mut Graph, task: &mut StoredTask, retry_of: &DispatchId) -> ApiResult<()> {
    let latest = graph.tx.latest_dispatch(&task.record.id)?;
    if !latest.is_some_and(|latest| latest.record.id == *retry_of && latest.record.state.is_none()) {
        let message = format!("Task {} cannot retry from Dispatch {retry_of}.", task.record.id);
        return Err(not_startable(graph.tx, &task.record, message)?.data("retryOf", retry_of.as_str()));
    }
    if task.record.status == TaskStatus::Failed { graph.retry(task) } else { Ok(()) }
}

impl Handle<WorkerStart> for Call {
    async fn handle(&self, params: WorkerStart) -> ApiResult<Receipt> {
        let WorkerStart { task, agent, from, retry_of, timeout_ms, host, permission_mode } = params;
        if let Some(host) = host.filter(|host| host != "local") {
            return Err(ApiError::new(Code::NotFound, format!("Host not found: {host}")).next_step("Leave out `host`."));
        }
        let (config, agent) = (self.engine.config()?, self.engine.agent_definition(&agent));
        let (handover, hired) = oneshot::channel();
        let claimed = self.commit(move |tx, caller| {
            with_task(tx, &task, |graph, mut task| {
                caller.ensure_in(tx, &graph.id())?;
                caller.ensure_outside_teams(tx)?;
                graph.ensure_no_team()?;
                if let Some(retry_of) = &retry_of {
                    retry(graph, &mut task, retry_of)?;
                }
                ensure_ready(tx, &task.record, Claimant::Worker)?;
                let scheduled = graph.run.record.schedule.as_ref().map(|schedule| schedule.permission_mode);
                let mut mode = permission_mode.or(scheduled).unwrap_or(config.permission_mode);
                let (starter_depth, limits) = (caller.depth(tx)?, &config.orchestration);
                if let Caller::Session(key) = caller {
                    mode = mode.min(tx.session(key)?.permission_mode);
                    if starter_depth >= limits.max_depth {
                        return Err(too_deep(limits.max_depth));
                    }
                    if live_workers(tx)? >= limits.max_workers() {
                        return Err(ApiError::new(
                            Code::LimitExceeded,
                            format!("This machine runs at most {} workers.", limits.max_workers()),
                        )
                        .next_step("End your turn, and start this one when a result arrives."));
                    }
                }
                let hired = graph
                    .hire(&mut task, Hire { agent: agent?.id, mode, from: Some(caller.handle(from)), starter_depth })?;
                // What a repeat of the call is told if the engine dies first.
                let unknown =
                    receipt(&tx.dispatch(&hired.id)?, ReceiptState::OutcomeUnknown, StartStage::WorktreeCreate);
                let _ = handover.send(hired);
                Ok(unknown)
            })
        });
        let claimed = claimed.await?;
        let mut started = self.engine.start_worker(hired.await.map_err(ApiError::runtime)?);
        let limit = Duration::from_millis(timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS));
        let receipt = loop {
            if let Ok(receipt) = tokio::time::timeout(limit.max(Duration::from_millis(1)), &mut started).await {
                break receipt;
            }
            let Some(key) = claimed.session_key.clone() else { continue };
            if let Some(unknown) = self.engine.give_up_waiting(claimed.dispatch_id.clone(), key, limit).await? {
                return Ok(unknown);
            }
        };
        receipt.unwrap_or_else(|_| Err(quitting()))
    }
}
