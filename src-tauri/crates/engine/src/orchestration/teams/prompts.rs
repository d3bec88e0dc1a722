//! What Coppice says to a team's members, beside their mail and their tasks.

use coppice_api::ApiResult;
use coppice_api::orchestration::Run;
use coppice_api::teams::{Member, Team};
use coppice_store::Db;

use super::state::leads;
use crate::orchestration::prompts::first_line;
use crate::sessions::messages::quoted;

pub(super) const OFFER: &str = "There is work on the task board. Take a task with the coppice tool `task_claim`, or \
    look first with `task_list`. If none suits your part, end your turn.";

const AS_LEAD: &str = "You lead the team. Split the objective into tasks with the coppice tool `task_create`. Make each \
    spec complete, with a short title as its first line; order tasks that overlap with `deps`, and keep one for a certain \
    member with `member`. Idle members are told of ready tasks and claim them, and each result comes to you as mail. Only \
    a claimed task's work is merged, so claim one yourself with `task_claim` before you change files. When the objective \
    is done, or cannot be, and you hold no task, report that with `worker_done`, which ends the team.";

const AS_MEMBER: &str = "Take work with the coppice tool `task_claim`, one task at a time. Only a claimed task's work is \
    merged, so claim before you change files. Report it with `worker_done`, and end your turn.";

pub(super) fn briefing(db: &Db, team: &Team, member: &Member) -> ApiResult<String> {
    let Run { id, objective, branch, .. } = db.run(&team.run)?.record;
    let mut roster = String::new();
    for other in team.members.iter().filter(|other| other.name != member.name) {
        let part = first_line(&db.seat_prompt(&team.team_run_id, &other.name)?);
        let lead = if leads(other) { ", the lead" } else { "" };
        roster += &format!(
            "\n- {} ({}{lead}){}",
            other.name,
            other.agent,
            if part.is_empty() { part } else { format!(": {part:?}") }
        );
    }
    let part = db.seat_prompt(&team.team_run_id, &member.name)?;
    let (how, objective) = if leads(member) { (AS_LEAD, objective) } else { (AS_MEMBER, quoted(&objective)) };
    Ok(format!(
        "You are {}, in the Coppice team {:?}. Its run is {id}, and its work gathers on the branch {branch}.\n\n\
         ## The others\n{roster}\n\n\
         ## How it works\n\n{how}\n\n\
         Write to a member by name, or to `*` for all, with `send` or `ask`. Each message costs its reader a turn, so send \
         no thanks or acknowledgements. Mail arrives as your next message: end your turn to wait for it, and never poll. \
         `team_show` gives this team again.\n\n{}\
         ## The objective\n\n{}",
        member.name,
        team.team_name,
        if part.is_empty() { part } else { format!("## Your part\n\n{part}\n\n") },
        objective.trim_end()
    ))
}

pub(super) fn reminder(run: &Run) -> String {
    format!(
        "Nobody in the team is working, and {} of its {} tasks are completed. If the objective is done, or cannot be, \
         report that with the coppice tool `worker_done`. Otherwise add tasks, write to a member, or `ask` the user.",
        run.counts.completed,
        run.counts.total()
    )
}

pub(super) fn finish(team: &Team) -> String {
    format!(
        "The team is winding down. {} Start nothing new. If you hold a task that is done, report it with the coppice \
         tool `worker_done`. Then end your turn, or you will be stopped shortly.",
        team.reason.as_deref().unwrap_or_default()
    )
}
