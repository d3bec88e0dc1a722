use coppice_api::orchestration::{Claimed, Dispatch, TaskClaim};
use coppice_api::teams::TeamStatus;
use coppice_api::{ApiError, ApiResult, Code, Handle, SessionKey};

use super::definitions::same_name;
use super::handlers::not_a_member;
use super::state::{leads, live_team_of, with_team};
use crate::orchestration::access::forbidden;
use crate::orchestration::attempts::{Claimant, ensure_ready};
use crate::orchestration::graph::with_task;
use crate::orchestration::prompts;
use crate::orchestration::workers::assign::to_session;
use crate::{Call, Engine};

impl Handle<TaskClaim> for Call {
    async fn handle(&self, TaskClaim { task, from }: TaskClaim) -> ApiResult<Claimed> {
        let claimed = self.commit(move |tx, caller| {
            let key = SessionKey(caller.handle(from));
            let (team, place) = live_team_of(tx, key.as_str())?.ok_or_else(|| not_a_member(key.as_str()))?;
            let (team, end_turn) = (team.record, "End your turn. You will be told when there is more to do.");
            let member = &team.members[place];
            if team.status != TeamStatus::Active {
                return Err(
                    ApiError::new(Code::InvalidState, format!("The team is {}.", team.status)).next_step(end_turn)
                );
            }
            let task = task.or(tx.tasks_ready_for(&team.run, &member.name, 1)?.pop().map(|(task, _)| task));
            let task =
                task.ok_or_else(|| ApiError::new(Code::NotFound, "No task is ready for you.").next_step(end_turn))?;
            let claimed = with_task(tx, &task, |graph, mut task| {
                let for_another = task.record.member.as_ref().is_some_and(|name| !same_name(name, &member.name));
                if task.record.run != team.run || for_another {
                    return Err(forbidden(format!("Task {} is not for {}.", task.record.id, member.name)));
                }
                ensure_ready(tx, &task.record, Claimant::Dispatch)?;
                let mut dispatch = to_session(tx, &task, key, graph.run.record.coordinator.clone(), false)?;
                dispatch.told = true;
                graph.claim(&mut task, Claimant::Dispatch, &dispatch)?;
                let assignment = prompts::preamble(tx, &dispatch.record, None)?;
                Ok(Claimed { dispatch: dispatch.record, assignment })
            })?;
            with_team(tx, &team.team_run_id, |team| {
                // Once it is free again, it hears of whatever is still ready.
                team.told.entry(member.name.clone()).or_default().offered = 0;
                team.lead_reminded &= !leads(member);
                Ok(claimed)
            })
        });
        let Claimed { dispatch, mut assignment } = claimed.await?;
        assignment.extend(self.engine.catch_up(&dispatch).await);
        Ok(Claimed { dispatch, assignment })
    }
}

impl Engine {
    /// A member keeps its worktree from task to task, so it lacks what others have merged since.
    /// Gives what the member must be told.
    async fn catch_up(&self, dispatch: &Dispatch) -> Option<String> {
        let (worktree, run) = (dispatch.worktree_id.as_ref()?, dispatch.run.clone());
        let branch = self.store.read(move |db| Ok(db.run(&run)?.record.branch)).await.ok()?;
        match self.bring_in(worktree, &branch).await {
            Ok(files) if files.is_empty() => None,
            Ok(files) => Some(format!("\n\n{}", prompts::conflicts(&branch, &files))),
            Err(error) => Some(format!(
                "\n\nYour checkout may lack the latest work on {branch}, which could not be merged into it:\n{}",
                prompts::excerpt(&error.message)
            )),
        }
    }
}
