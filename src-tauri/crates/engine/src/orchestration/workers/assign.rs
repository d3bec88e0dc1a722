//! Gives a task to a terminal or a session that the user already has.

use coppice_api::orchestration::*;
use coppice_api::{ApiError, ApiResult, Code, Handle, SessionKey, TerminalId};
use coppice_store::Db;
use coppice_store::orchestration::{Due, StoredDispatch, StoredTask};

use crate::orchestration::attempts::{Claimant, Ending, ensure_ready, new_dispatch, with_live_dispatch};
use crate::orchestration::graph::with_task;
use crate::orchestration::mail::is_live_session;
use crate::orchestration::prompts;
use crate::worktrees::NewWorktree;
use crate::{Call, Engine};

fn no_agent(terminal: &TerminalId) -> ApiError {
    let message =
        format!("Terminal {terminal} runs no recognised agent. Start one there, or dispatch without `inject`.");
    ApiError::new(Code::InjectRejected, message)
        .data("terminal", terminal.as_str())
        .data("reason", "no_agent_detected")
        .next_step("Start an agent, such as claude or codex, in that terminal and dispatch again.")
        .next_step("Or start a worker for the task instead.")
}

pub(in crate::orchestration) fn to_session(
    db: &Db,
    task: &StoredTask,
    key: SessionKey,
    from: String,
    inject: bool,
) -> ApiResult<StoredDispatch> {
    if !is_live_session(db, &key) {
        return Err(ApiError::new(Code::NotFound, format!("No live session or terminal is called {key}."))
            .next_step("Give a session's key or a terminal's handle."));
    }
    if let Some(held) = db.dispatches_held_by(key.as_str())?.pop() {
        return Err(ApiError::new(
            Code::InvalidState,
            format!("Session {key} already holds task {}.", held.record.task),
        )
        .next_step("It is free once that has been reported, its turn has ended, and the work has been merged."));
    }
    let (session, run) = (db.session(&key)?, db.run(&task.record.run)?.record);
    let mut dispatch = new_dispatch(task, key.to_string(), Some(from), WorkerState::Ready);
    dispatch.record.worktree_id =
        session.worktree.filter(|worktree| worktree.repo_root == run.project_root).map(|worktree| worktree.id);
    (dispatch.record.agent, dispatch.record.session_key) = (Some(session.agent_id), Some(key));
    dispatch.due = inject.then_some(Due::Preamble);
    Ok(dispatch)
}

impl Handle<DispatchTask> for Call {
    async fn handle(&self, DispatchTask { task, to, from, inject }: DispatchTask) -> ApiResult<OneDispatch> {
        let (engine, inject) = (&self.engine, inject == Some(true));
        let terminal = Some(TerminalId(to.clone())).filter(|terminal| engine.has_terminal(terminal));
        let injected = terminal.clone().filter(|_| inject);
        let mut agent = None;
        if let Some(terminal) = &injected {
            let id = task.clone();
            engine.store.read(move |db| ensure_ready(db, &db.task(&id)?.record, Claimant::Dispatch)).await?;
            agent = Some(engine.agent_in_terminal(terminal).await?.ok_or_else(|| no_agent(terminal))?);
        }
        let claimed = self.commit(move |tx, caller| {
            with_task(tx, &task, |graph, mut task| {
                ensure_ready(tx, &task.record, Claimant::Dispatch)?;
                let (from, state) =
                    (caller.handle(from), if inject { WorkerState::Starting } else { WorkerState::Ready });
                let mut dispatch = match terminal {
                    Some(_) => new_dispatch(&task, to, Some(from), state),
                    None => to_session(tx, &task, SessionKey(to), from, inject)?,
                };
                dispatch.record.agent = dispatch.record.agent.take().or(agent);
                graph.claim(&mut task, Claimant::Dispatch, &dispatch)?;
                Ok(OneDispatch { dispatch: dispatch.record })
            })
        });
        let OneDispatch { dispatch } = claimed.await?;
        let Some(terminal) = injected else { return Ok(OneDispatch { dispatch }) };
        let (id, briefed) = (dispatch.id.clone(), engine.brief_terminal(&terminal, dispatch).await);
        let concluded = engine.settle(move |tx| {
            with_live_dispatch(tx, &id, |graph, dispatch| match &briefed {
                Ok(()) => {
                    dispatch.record.state = dispatch
                        .record
                        .state
                        .filter(|state| *state != WorkerState::Starting)
                        .or(Some(WorkerState::Ready));
                    Ok(())
                }
                Err(error) => graph.end_attempt(dispatch, Ending::Released(error.clone().into())).map(drop),
            })?;
            let dispatch = tx.dispatch(&id)?.record;
            Ok(briefed.map(|()| OneDispatch { dispatch }))
        });
        concluded.await?
    }
}

impl Engine {
    /// The terminal may be in the user's own checkout, so the task gets a worktree that has its dependencies' work.
    async fn brief_terminal(&self, terminal: &TerminalId, dispatch: Dispatch) -> ApiResult<()> {
        let (run, task) = (dispatch.run.clone(), dispatch.task.clone());
        let (run, task) = self.store.read(move |db| Ok((db.run(&run)?.record, db.task(&task)?.record))).await?;
        let place = self.locate(&run.cwd).await?;
        let new = NewWorktree {
            commit: None,
            place,
            name: None,
            name_hint: task.title,
            base_ref: Some(run.branch),
            branch: None,
            owner: None,
        };
        let worktree = self.create_worktree(new).await?;
        let (worktree_id, folder) = (worktree.id.clone(), worktree.path.clone());
        let preamble = self.settle(move |tx| {
            let mut stored = tx.dispatch(&dispatch.id)?;
            (stored.record.worktree_id, stored.own_worktree) = (Some(worktree_id), true);
            stored.cleanup_due = stored.record.state.is_none();
            tx.save_dispatch(&stored)?;
            stored.record.state.map(|_| prompts::preamble(tx, &stored.record, Some(&folder))).transpose()
        });
        let Some(preamble) = preamble.await? else { return Ok(()) };
        self.set_up_worktree(&worktree, None).await?;
        self.paste_into_terminal(terminal, &preamble).await
    }
}

impl Handle<DispatchShow> for Call {
    async fn handle(&self, DispatchShow { task }: DispatchShow) -> ApiResult<LatestDispatch> {
        let caller = self.caller.clone();
        let shown = self.engine.store.read(move |db| {
            caller.ensure_in(db, &db.task_standing(&task)?.0)?;
            Ok(LatestDispatch { dispatch: db.latest_dispatch(&task)?.map(|latest| latest.record) })
        });
        shown.await
    }
}
