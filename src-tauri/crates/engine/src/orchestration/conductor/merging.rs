//! Takes reported work through the merge queue, and sends back what does not go in.

use coppice_api::orchestration::{Run, Task, WorkOutcome, WorkerState};
use coppice_api::worktrees::{MergeOutcome, MergeStatus};
use coppice_api::{ApiResult, Code, DispatchId, Problem, TerminalId, WorktreeId};
use coppice_store::Tx;
use coppice_store::orchestration::{Due, StoredDispatch};

use crate::orchestration::attempts::{Ending, with_live_dispatch};
use crate::orchestration::graph::Graph;
use crate::orchestration::prompts;
use crate::{Engine, fail_point};

/// How often one worker's work is sent back before its attempt fails.
const RETURNS: u32 = 2;

enum Verdict {
    Merged,
    /// The worker can mend it.
    Returned(Problem),
    /// Only the user can, and it would stop every other task too.
    Blocked(Problem),
    /// Only the user can, for this worker.
    Stuck(Problem),
}

/// Gives the worktree to merge, unless the report is settled without one.
fn take_up(graph: &mut Graph, dispatch: &mut StoredDispatch) -> ApiResult<Option<(WorktreeId, Run, Task)>> {
    let Some(report) = dispatch.report.as_ref() else { return Ok(None) };
    if report.outcome == WorkOutcome::Failed {
        let said = format!("The worker gave up: {}", dispatch.record.summary.as_deref().unwrap_or_default());
        graph.end_and_tell(
            dispatch,
            Ending::Failed(Problem::new(said, "Mend the task or what it needs, and retry it.")),
        )?;
        return Ok(None);
    }
    let own = dispatch.record.session_key.as_ref().filter(|_| dispatch.own_session);
    let own = own.and_then(|key| Some(graph.tx.session(key).ok()?.worktree?.id));
    dispatch.record.worktree_id = dispatch.record.worktree_id.take().or(own);
    let Some(worktree) = dispatch.record.worktree_id.clone() else {
        let next_step =
            format!("Merge its work into {} yourself, and mark the task as completed.", graph.run.record.branch);
        (dispatch.report, dispatch.told) = (None, false);
        graph.stall(
            dispatch,
            Problem::new("It has reported, but it has no worktree that Coppice can merge.", next_step),
        )?;
        return Ok(None);
    };
    dispatch.record.state = Some(WorkerState::Merging);
    Ok(Some((worktree, graph.run.record.clone(), graph.tx.task(&dispatch.record.task)?.record)))
}

/// Gives feedback that a terminal has to be told.
fn record(tx: &Tx, id: &DispatchId, verdict: Verdict) -> ApiResult<Option<(TerminalId, String)>> {
    let recorded = with_live_dispatch(tx, id, |graph, dispatch| {
        match verdict {
            Verdict::Merged => graph.end_and_tell(dispatch, Ending::Completed)?,
            Verdict::Returned(problem) if dispatch.returns >= RETURNS => {
                graph.end_and_tell(dispatch, Ending::Failed(problem))?
            }
            Verdict::Returned(problem) => {
                let for_terminal = (TerminalId(dispatch.record.to.clone()), prompts::feedback(&problem));
                (dispatch.record.state, dispatch.record.problem) = (Some(WorkerState::Ready), Some(problem));
                (dispatch.report, dispatch.due, dispatch.returns) = (None, Some(Due::Feedback), dispatch.returns + 1);
                return Ok(dispatch.record.session_key.is_none().then_some(for_terminal));
            }
            Verdict::Blocked(problem) => {
                dispatch.record.state = Some(WorkerState::Reported);
                graph.pause_because(problem)?;
            }
            Verdict::Stuck(problem) => {
                dispatch.report = None;
                graph.stall(dispatch, problem)?;
            }
        }
        Ok(None)
    });
    Ok(recorded?.flatten())
}

fn evidence(MergeOutcome { reason, files, output, .. }: &MergeOutcome) -> String {
    let files = files.iter().flatten().take(prompts::FILES_NAMED);
    reason.iter().chain(files).chain(output).map(|part| part.trim_end()).collect::<Vec<_>>().join("\n")
}

impl Engine {
    /// It can be repeated after a crash at any point: merging what is merged changes nothing.
    pub(super) async fn merge_work(&self, id: DispatchId) -> ApiResult<()> {
        let known = id.clone();
        let taken = self.settle(move |tx| with_live_dispatch(tx, &known, take_up)).await?;
        let Some((worktree, run, task)) = taken.flatten() else { return Ok(()) };
        fail_point("work.taken");
        let verdict = match Box::pin(self.judge(&worktree, &run, task)).await {
            Ok(verdict) => verdict,
            Err(error) if error.code == Code::EngineUnavailable => return Err(error),
            Err(error) if matches!(error.code, Code::Untrusted | Code::InvalidConfig) => Verdict::Blocked(error.into()),
            Err(error) => Verdict::Stuck(error.into()),
        };
        fail_point("work.merged");
        let known = id.clone();
        if let Some((terminal, feedback)) = self.settle(move |tx| record(tx, &known, verdict)).await?
            && let Err(error) = self.paste_into_terminal(&terminal, &feedback).await
        {
            let problem = Problem::new(
                format!("Its work was not merged, and it could not be told: {error}\n{feedback}"),
                "Tell it yourself, or stop it.",
            );
            self.settle(move |tx| record(tx, &id, Verdict::Stuck(problem))).await?;
        }
        Ok(())
    }

    async fn judge(&self, worktree: &WorktreeId, run: &Run, task: Task) -> ApiResult<Verdict> {
        let outcome = self.merge_unattended(worktree, &run.branch, task.check, &task.title).await?;
        let (cause, branch) = (evidence(&outcome), &run.branch);
        let cause = match outcome.status {
            MergeStatus::Merged => return Ok(Verdict::Merged),
            MergeStatus::Blocked => {
                return Ok(Verdict::Blocked(Problem::new(cause, "Clear the way, and resume the run.")));
            }
            MergeStatus::Conflict => cause,
            MergeStatus::CheckFailed => format!("The check failed on the merged work.\n{cause}"),
        };
        // The worker may be unable to run git, and it must see what the check saw.
        let next_step = match self.bring_in(worktree, branch).await.as_deref() {
            Ok([]) => format!("Your checkout now has all of {branch}. Mend the cause."),
            Ok(files) => prompts::conflicts(branch, files),
            Err(_) => "Mend the cause.".to_owned(),
        };
        Ok(Verdict::Returned(Problem::new(cause, next_step)))
    }
}
