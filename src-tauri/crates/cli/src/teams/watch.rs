//! Follows a team, a line for each message and each step of a task, until it has stopped.

use std::collections::{HashMap, HashSet};
use std::process::ExitCode;

use coppice_api::orchestration::{MailKind, OrchestrationEvent, RunDetails, RunShow, RunStatus, TaskStatus, USER};
use coppice_api::teams::{Team, TeamEnding, TeamStatus, TeamsGet};
use coppice_api::{ApiError, ApiResult, Event, MailId, SessionKey, TaskId, TeamId};
use tokio::signal::unix::{SignalKind, signal};

use super::report::summary;
use crate::Cli;
use crate::desk::Desk;
use crate::follow::{CANCELLED, engine_gone};
use crate::orchestration::{describe_gate, describe_mail, step};

const SHOWN_BYTES: usize = 120;

struct Watcher<'a> {
    cli: &'a Cli,
    team: Team,
    paused: bool,
    titles: HashMap<TaskId, String>,
    /// What was last said of each task.
    said: HashMap<TaskId, String>,
    seen_mail: HashSet<MailId>,
}

impl Watcher<'_> {
    fn name<'a>(&'a self, handle: &'a str) -> &'a str {
        let is_it = |key: &SessionKey| key.as_str() == handle;
        let member = self.team.members.iter().find(|member| member.session_key.as_ref().is_some_and(is_it));
        member.map_or(handle, |member| &member.name)
    }

    async fn look(&mut self) -> ApiResult<()> {
        let now = self.cli.engine.call(TeamsGet { team_run_id: self.team.team_run_id.clone() }).await?;
        let (before, format) = (std::mem::replace(&mut self.team, now), self.cli.format);
        for (member, earlier) in self.team.members.iter().zip(&before.members) {
            if let Some(problem) = member.problem.as_ref().filter(|_| member.problem != earlier.problem) {
                format.note(&format!("{}: {problem}", member.name));
            }
        }
        if self.team.needs_user && !before.needs_user {
            let id = &self.team.team_run_id;
            format.note(&format!("Nobody is working. Write to a member with `coppice team send {id} MEMBER TEXT`."));
        }
        Ok(())
    }

    async fn take(&mut self, event: OrchestrationEvent) -> ApiResult<()> {
        let (run, format) = (self.team.run.clone(), self.cli.format);
        match event {
            OrchestrationEvent::TeamChanged { team_run_id, status } if team_run_id == self.team.team_run_id => {
                match status {
                    TeamStatus::Deleting | TeamStatus::Deleted => self.team.status = status,
                    _ => self.look().await?,
                }
            }
            OrchestrationEvent::RunChanged { run: changed } if changed.id == run => {
                self.paused = changed.status == RunStatus::Paused;
            }
            OrchestrationEvent::TaskChanged { task } if task.run == run => {
                if self.titles.insert(task.id, task.title.clone()).is_none() && task.status != TaskStatus::Completed {
                    format.note(&format!("New task: {}", task.title));
                }
            }
            OrchestrationEvent::DispatchChanged { dispatch } if dispatch.run == run => {
                let title = self.titles.get(&dispatch.task).map_or("", String::as_str);
                let line = format!("{}, \"{title}\": {}", self.name(&dispatch.to), step(&dispatch).trim_end());
                if self.said.insert(dispatch.task, line.clone()).as_ref() != Some(&line) {
                    format.note(&line);
                }
            }
            OrchestrationEvent::MailChanged { mut mail }
                if mail.run.as_ref() == Some(&run)
                    && mail.kind != MailKind::Result
                    && self.seen_mail.insert(mail.id.clone()) =>
            {
                mail.from = self.name(&mail.from).to_owned();
                let line = mail.text.trim_start().lines().next().unwrap_or_default();
                match mail.to.as_str() {
                    USER => format.note(describe_mail(&mail).trim_end()),
                    to => format.note(&format!(
                        "{} to {}: {}",
                        mail.from,
                        self.name(to),
                        &line[..line.floor_char_boundary(SHOWN_BYTES)]
                    )),
                }
            }
            OrchestrationEvent::GateChanged { gate } if gate.run == run && gate.resolution.is_none() => {
                format.note(describe_gate(&gate).trim_end());
            }
            _ => {}
        }
        Ok(())
    }

    fn goes_on(&self) -> bool {
        self.team.status == TeamStatus::ShutdownRequested || (self.team.status.is_live() && !self.paused)
    }
}

impl Cli {
    /// It succeeds if the lead reports the objective done. Ctrl-C leaves the team at work.
    pub(super) async fn watch_team(&self, id: TeamId) -> ApiResult<ExitCode> {
        let mut interrupt = signal(SignalKind::interrupt()).map_err(ApiError::runtime)?;
        let mut events = self.engine.subscribe(None).await?;
        let team = self.engine.call(TeamsGet { team_run_id: id.clone() }).await?;
        let RunDetails { run, tasks, mail, .. } = self.engine.call(RunShow { run: team.run.clone() }).await?;
        let mut watcher = Watcher {
            cli: self,
            team,
            paused: run.status == RunStatus::Paused,
            titles: tasks.into_iter().map(|task| (task.id, task.title)).collect(),
            said: HashMap::new(),
            seen_mail: mail.into_iter().map(|mail| mail.id).collect(),
        };
        let mut desk = Desk::new(self);
        desk.ask_those_waiting(|key| watcher.name(key.as_str()) != key.as_str()).await?;
        while watcher.goes_on() {
            tokio::select! {
                biased;
                _ = interrupt.recv() => {
                    self.format.note(&format!("The team goes on. Stop it with `coppice team stop {id}`."));
                    return Ok(CANCELLED.into());
                }
                line = desk.typed() => desk.hear(line).await?,
                event = events.next_event() => match event.ok_or_else(engine_gone)? {
                    Event::Orchestration(event) => watcher.take(*event).await?,
                    Event::ApprovalAsked { approval } => {
                        let key = approval.session_key.as_str();
                        if watcher.name(key) != key {
                            desk.ask(*approval);
                        }
                    }
                    Event::ApprovalSettled { id, .. } => desk.settled(&id),
                    Event::Reset {} => watcher.look().await?,
                    _ => {}
                },
            }
        }
        // The team's state is read afresh at each change, so it can be ahead of the events.
        for event in events.rest().await? {
            if let Event::Orchestration(event) = event {
                watcher.take(*event).await?;
            }
        }
        let team = watcher.team;
        let run = self.engine.call(RunShow { run: team.run.clone() }).await.map_or(run, |shown| shown.run);
        self.format.show(&team, |team| summary(team, &run));
        Ok(if team.ending == Some(TeamEnding::Done) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
