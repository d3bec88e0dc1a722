//! Teams and their definitions, for people.

use coppice_api::orchestration::{Run, RunDetails, RunStatus};
use coppice_api::teams::{Definition, Member, MemberType, Team, TeamRow, TeamStatus};

use crate::names::short;
use crate::orchestration::task_table;
use crate::output::{span, table};

pub fn summary(team: &Team, run: &Run) -> String {
    let Team { team_run_id: id, team_name, status, .. } = team;
    let paused = run.status == RunStatus::Paused;
    let lines = [
        Some(format!(
            "Team {team_name} is {}: \"{}\"",
            if paused && *status == TeamStatus::Active { "paused".to_owned() } else { status.to_string() },
            run.title
        )),
        team.reason.clone().or_else(|| run.pause.as_ref().map(|pause| pause.message.clone())),
        team.summary.as_ref().map(|summary| format!("The lead says: {summary}")),
        paused.then(|| format!("Carry on with `coppice team resume {id}`.")),
        (*status != TeamStatus::Failed)
            .then(|| format!("{} of {} tasks are on {}.", run.counts.completed, run.counts.total(), run.branch)),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

pub fn details(team: &Team, RunDetails { run, tasks, .. }: &RunDetails) -> String {
    let bounds = team.bounds;
    let row = |member: &Member| {
        [
            format!("{}{}", member.name, if member.agent_type == MemberType::Leader { " *" } else { "" }),
            member.agent.clone(),
            member.status.to_string(),
            format!("{}/{}", member.turns, bounds.max_member_turns),
            member.pending_injected_message_ids.len().to_string(),
            member.session_key.as_ref().map_or("-", short).to_owned(),
            member.problem.clone().unwrap_or_default(),
        ]
    };
    format!(
        "{}\n{} of {} messages, {} of {} minutes, {} members at once.\n\n{}\n\n{}",
        summary(team, run),
        team.messages,
        bounds.max_messages_per_run,
        span(run.elapsed_ms()),
        bounds.max_wall_clock_minutes,
        bounds.max_parallel_members,
        table(["MEMBER", "AGENT", "STATUS", "TURNS", "MAIL", "SESSION", ""], team.members.iter().map(row)),
        task_table(tasks)
    )
}

pub fn list(teams: &[TeamRow], runs: &[Run]) -> String {
    let row = |team: &TeamRow| {
        let run = runs.iter().find(|run| run.team.as_ref() == Some(&team.team_run_id));
        let (id, title) = (team.team_run_id.to_string(), run.map(|run| run.title.clone()).unwrap_or_default());
        [id, team.team_name.clone(), team.status.to_string(), team.member_count.to_string(), title]
    };
    match teams.is_empty() {
        true => "No teams. Start one with `coppice team start build \"an objective\"`.".to_owned(),
        false => table(["ID", "TEAM", "STATUS", "MEMBERS", "OBJECTIVE"], teams.iter().map(row)),
    }
}

pub fn definitions(definitions: &[Definition]) -> String {
    let row = |one: &Definition| {
        let from = if one.path.is_some() { one.scope.to_string() } else { "built in".to_owned() };
        let members: Vec<_> = one.members.iter().map(|member| format!("{} ({})", member.name, member.agent)).collect();
        let what = one.problem.as_ref().map_or_else(|| members.join(", "), |problem| problem.message.clone());
        [one.name.clone(), from + if one.untrusted { ", untrusted" } else { "" }, what]
    };
    table(["NAME", "FROM", "MEMBERS"], definitions.iter().map(row))
}
