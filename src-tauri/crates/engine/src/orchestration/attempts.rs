//! A dispatch from its claim to its end.

use coppice_api::notices::Variant;
use coppice_api::orchestration::*;
use coppice_api::{ApiError, ApiResult, Code, DispatchId, Problem, SessionKey, now};
use coppice_store::orchestration::{StoredDispatch, StoredTask};
use coppice_store::{Db, Tx};

use super::graph::{Graph, waiting_status, with_run};
use super::mail::{is_live_session, post, withdraw};
use super::prompts;

const BREAKER: u32 = 3;

pub(super) enum Ending {
    Completed,
    Failed(Problem),
    /// It does not count against the task.
    Released(Problem),
}

/// The two calls word their refusal differently.
#[derive(Clone, Copy)]
pub(super) enum Claimant {
    Dispatch,
    Worker,
}

pub(super) fn too_deep(max_depth: u32) -> ApiError {
    ApiError::new(Code::LimitExceeded, format!("Workers may nest to a depth of {max_depth}."))
        .next_step("Do this part of the work yourself.")
}

pub(super) fn not_startable(db: &Db, task: &Task, message: String) -> ApiResult<ApiError> {
    let mut unmet = Vec::new();
    for dep in &task.deps {
        if task.status != TaskStatus::Completed && db.task_standing(dep)?.1 != TaskStatus::Completed {
            unmet.push(dep.as_str());
        }
    }
    let next_step = match task.status {
        TaskStatus::Pending => "Complete its dependencies first.",
        TaskStatus::Ready => "Leave out `retryOf`, or give the task's latest ended dispatch.",
        TaskStatus::Dispatched => "Wait for its worker, or stop that one first.",
        TaskStatus::Blocked => "Retry its failed dependency, or have the user decide its gate.",
        TaskStatus::Completed => "Create a new task for any further work.",
        TaskStatus::Failed => "Retry it: start a worker with `retryOf` set to its latest dispatch.",
    };
    Ok(ApiError::new(Code::TaskNotStartable, message)
        .data("taskId", task.id.as_str())
        .data("status", task.status.to_string())
        .data("unmetDependencies", unmet)
        .next_step(next_step))
}

pub(super) fn ensure_ready(db: &Db, task: &Task, claimant: Claimant) -> ApiResult<()> {
    let rule = match claimant {
        _ if task.status == TaskStatus::Ready => return Ok(()),
        Claimant::Dispatch => "only ready tasks can be dispatched",
        Claimant::Worker => "only a ready Task can start.",
    };
    Err(not_startable(db, task, format!("Task {} is {}; {rule}", task.id, task.status))?)
}

pub(super) fn new_dispatch(task: &StoredTask, to: String, from: Option<String>, state: WorkerState) -> StoredDispatch {
    StoredDispatch {
        record: Dispatch {
            id: DispatchId::fresh(),
            run: task.record.run.clone(),
            task: task.record.id.clone(),
            status: DispatchStatus::Dispatched,
            state: Some(state),
            to,
            from,
            agent: None,
            session_key: None,
            worktree_id: None,
            depth: task.depth + 1,
            summary: None,
            problem: None,
            spent: Spent::default(),
            created_at: now(),
            ended_at: None,
        },
        own_session: false,
        own_worktree: false,
        cleanup_due: false,
        told: false,
        due: None,
        report: None,
        reminded: false,
        returns: 0,
        halted: false,
    }
}

/// What a worker has used so far.
pub(super) fn spent_by(db: &Db, dispatch: &StoredDispatch) -> Spent {
    let session =
        dispatch.record.session_key.as_ref().filter(|_| dispatch.own_session).and_then(|key| db.session(key).ok());
    session.map_or_else(Spent::default, |session| Spent {
        tokens: session.usage.tokens(),
        cost_usd: session.usage.cost_usd,
    })
}

/// Changes a dispatch if it is still live, and stores it.
pub(super) fn with_live_dispatch<'a, T>(
    tx: &'a Tx<'a>,
    id: &DispatchId,
    change: impl FnOnce(&mut Graph<'a>, &mut StoredDispatch) -> ApiResult<T>,
) -> ApiResult<Option<T>> {
    let mut dispatch = tx.dispatch(id)?;
    if dispatch.record.state.is_none() {
        return Ok(None);
    }
    let result = with_run(tx, &dispatch.record.run.clone(), |graph| change(graph, &mut dispatch))?;
    tx.save_dispatch(&dispatch)?;
    Ok(Some(result))
}

impl Graph<'_> {
    /// The readiness check and the claim are one transaction, so of any number of callers one wins.
    pub fn claim(&mut self, task: &mut StoredTask, claimant: Claimant, dispatch: &StoredDispatch) -> ApiResult<()> {
        ensure_ready(self.tx, &task.record, claimant)?;
        self.ensure_not_cancelled()?;
        let next_step = match self.run.record.status {
            RunStatus::Planning => {
                Some("The user starts it once they have seen the plan. Add the tasks, and end your turn.")
            }
            RunStatus::Paused => Some("The user can resume it, with `coppice plan resume`."),
            _ => None,
        };
        if let Some(next_step) = next_step {
            let message = format!("Run {} is {}, so no task can start.", self.id(), self.run.record.status);
            return Err(ApiError::new(Code::InvalidState, message).next_step(next_step));
        }
        self.set_status(task, TaskStatus::Dispatched)?;
        Ok(self.tx.save_dispatch(dispatch)?)
    }

    /// Ends the dispatch and drops its hold. The conductor archives what it owns.
    pub fn close_dispatch(&mut self, dispatch: &mut StoredDispatch, ending: Ending) -> ApiResult<()> {
        let spent = spent_by(self.tx, dispatch);
        let total = &mut self.run.record.spent;
        total.tokens = total.tokens.saturating_add(spent.tokens);
        total.cost_usd = spent.cost_usd.map(|cost| cost + total.cost_usd.unwrap_or_default()).or(total.cost_usd);
        let record = &mut dispatch.record;
        (record.status, record.problem) = match ending {
            Ending::Completed => (DispatchStatus::Completed, None),
            Ending::Failed(problem) => (DispatchStatus::Failed, Some(problem)),
            Ending::Released(problem) => (DispatchStatus::Released, Some(problem)),
        };
        (record.state, record.spent, record.ended_at) = (None, spent, Some(now()));
        dispatch.cleanup_due = dispatch.own_session || dispatch.own_worktree;
        if dispatch.own_session {
            withdraw(self.tx, &dispatch.record.to)?;
        }
        Ok(self.tx.save_dispatch(dispatch)?)
    }

    /// Ends the dispatch, and moves its task on. Gives the task.
    pub fn end_attempt(&mut self, dispatch: &mut StoredDispatch, ending: Ending) -> ApiResult<Task> {
        self.close_dispatch(dispatch, ending)?;
        let mut task = self.tx.task(&dispatch.record.task)?;
        task.record.failures += u32::from(dispatch.record.status == DispatchStatus::Failed);
        let status = match &dispatch.record.problem {
            None => {
                task.record.result = dispatch.record.summary.clone();
                TaskStatus::Completed
            }
            Some(problem) if task.record.failures >= BREAKER => {
                task.record.result = Some(problem.message.clone());
                let message = format!(
                    "\"{}\" has failed {BREAKER} times. {}",
                    task.record.title,
                    prompts::first_line(&problem.message)
                );
                self.tell_user(Variant::Error, "Task failed", message)?;
                TaskStatus::Failed
            }
            Some(_) => waiting_status(task.waits),
        };
        self.set_status(&mut task, status)?;
        Ok(task.record)
    }

    /// For an end that whoever started the attempt did not bring about.
    pub fn end_and_tell(&mut self, dispatch: &mut StoredDispatch, ending: Ending) -> ApiResult<()> {
        let task = self.end_attempt(dispatch, ending)?;
        self.mail_result(dispatch, &task)
    }

    /// The scheduler needs no mail, so its attempts cost the coordinator nothing.
    pub fn mail_result(&self, dispatch: &StoredDispatch, task: &Task) -> ApiResult<()> {
        let Some(starter) = &dispatch.record.from else { return Ok(()) };
        let candidates =
            [starter, &self.run.record.coordinator].into_iter().filter(|handle| **handle != dispatch.record.to);
        for handle in candidates {
            if is_live_session(self.tx, &SessionKey(handle.clone())) {
                let text = prompts::result(&dispatch.record, task);
                return post(self.tx, Some(self.id()), MailKind::Result, &dispatch.record.to, handle, text, None)
                    .map(drop);
            }
        }
        Ok(())
    }

    pub fn stall(&self, dispatch: &mut StoredDispatch, problem: Problem) -> ApiResult<()> {
        let title = self.tx.task(&dispatch.record.task)?.record.title;
        self.tell_user(
            Variant::Warning,
            "A worker needs you",
            format!("\"{title}\": {}", prompts::first_line(&problem.message)),
        )?;
        (dispatch.record.state, dispatch.record.problem) = (Some(WorkerState::Stalled), Some(problem));
        Ok(())
    }
}
