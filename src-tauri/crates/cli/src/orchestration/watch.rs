//! Follows a run, a line for each step, until nothing more will happen without the user.

use std::collections::{HashMap, HashSet};
use std::process::ExitCode;

use coppice_api::orchestration::*;
use coppice_api::{ApiError, ApiResult, DispatchId, Event, GateId, GraphId, SessionKey, TaskId};
use coppice_client::Events;
use tokio::signal::unix::{SignalKind, signal};

use super::mail::{describe_gate, describe_mail};
use super::plans::summary;
use crate::Cli;
use crate::desk::Desk;
use crate::follow::{CANCELLED, engine_gone};
use crate::output::indented;

const PROBLEM_LINES: usize = 12;

struct Watcher<'a> {
    cli: &'a Cli,
    run: Run,
    titles: HashMap<TaskId, String>,
    /// What was last said of each attempt.
    said: HashMap<DispatchId, String>,
    workers: HashSet<SessionKey>,
    open_gates: HashSet<GateId>,
}

pub fn step(dispatch: &Dispatch) -> String {
    let what = match (dispatch.state, &dispatch.problem) {
        (Some(WorkerState::Starting | WorkerState::OutcomeUnknown), _) => "starting".to_owned(),
        (Some(WorkerState::Ready), None) => "working".to_owned(),
        (Some(WorkerState::Ready), Some(_)) => "sent back".to_owned(),
        (Some(WorkerState::Reported | WorkerState::Merging), _) => "merging".to_owned(),
        (Some(WorkerState::Stalled), _) => format!("stalled; see `coppice log {}`", dispatch.to),
        (None, _) => dispatch.status.to_string(),
    };
    let why = dispatch.problem.iter().flat_map(|problem| problem.message.lines().take(PROBLEM_LINES));
    format!("{what}\n{}", why.map(|line| indented(line, "    ")).collect::<String>())
}

impl<'a> Watcher<'a> {
    async fn begin(cli: &'a Cli, run: GraphId) -> ApiResult<(Self, Events)> {
        let RunDetails { run, tasks, dispatches, mail, gates, seq } = cli.engine.call(RunShow { run }).await?;
        let titles = tasks.into_iter().map(|task| (task.id, task.title)).collect();
        let mut watcher =
            Self { cli, run, titles, said: HashMap::new(), workers: HashSet::new(), open_gates: HashSet::new() };
        let live = dispatches.into_iter().filter(|dispatch| dispatch.state.is_some());
        live.for_each(|dispatch| watcher.take(OrchestrationEvent::DispatchChanged { dispatch }));
        gates.into_iter().for_each(|gate| watcher.take(OrchestrationEvent::GateChanged { gate }));
        mail.into_iter()
            .filter(|mail| mail.open)
            .for_each(|mail| watcher.take(OrchestrationEvent::MailChanged { mail }));
        Ok((watcher, cli.engine.subscribe(Some(seq)).await?))
    }

    fn take(&mut self, event: OrchestrationEvent) {
        let (id, format) = (self.run.id.clone(), self.cli.format);
        match event {
            OrchestrationEvent::RunChanged { run } if run.id == id => self.run = run,
            OrchestrationEvent::RunForgotten { id: gone } if gone == id => self.run.status = RunStatus::Cancelled,
            OrchestrationEvent::TaskChanged { task } if task.run == id => drop(self.titles.insert(task.id, task.title)),
            OrchestrationEvent::DispatchChanged { dispatch } if dispatch.run == id => {
                let step = step(&dispatch);
                if self.said.insert(dispatch.id, step.clone()).as_ref() != Some(&step) {
                    let counts = self.run.counts;
                    let completed = counts.completed + u32::from(dispatch.status == DispatchStatus::Completed);
                    let title = self.titles.get(&dispatch.task).map_or("", String::as_str);
                    format.note(format!("[{completed}/{}] {title}: {step}", counts.total()).trim_end());
                }
                self.workers.extend(dispatch.session_key);
            }
            OrchestrationEvent::GateChanged { gate } if gate.run == id && gate.resolution.is_some() => {
                self.open_gates.remove(&gate.id);
            }
            OrchestrationEvent::GateChanged { gate } if gate.run == id && self.open_gates.insert(gate.id.clone()) => {
                format.note(describe_gate(&gate).trim_end());
            }
            OrchestrationEvent::MailChanged { mail }
                if mail.run == Some(id) && mail.to == USER && mail.open == (mail.kind == MailKind::Question) =>
            {
                format.note(describe_mail(&mail).trim_end());
            }
            _ => {}
        }
    }

    fn has_stopped(&self) -> bool {
        match self.run.status {
            RunStatus::Planning | RunStatus::Open | RunStatus::Running => false,
            RunStatus::Blocked => self.open_gates.is_empty(),
            RunStatus::Paused | RunStatus::Completed | RunStatus::Cancelled => true,
        }
    }
}

impl Cli {
    /// Ctrl-C pauses a run that this command has started, and only leaves one that it has not.
    pub(super) async fn watch_run(&self, id: GraphId, start: Option<RunStart>) -> ApiResult<ExitCode> {
        let mut interrupt = signal(SignalKind::interrupt()).map_err(ApiError::runtime)?;
        let (engine, started_here) = (self.engine.with_request_id(None), start.is_some());
        let (mut watcher, mut events) = Watcher::begin(self, id.clone()).await?;
        let mut desk = Desk::new(self);
        let mut backlog = Vec::new();
        if let Some(start) = start {
            engine.call(start).await?;
            backlog = events.rest().await?;
            backlog.reverse();
        }
        desk.ask_those_waiting(|key| watcher.workers.contains(key)).await?;
        while !backlog.is_empty() || !watcher.has_stopped() {
            let event = tokio::select! {
                biased;
                _ = interrupt.recv() => {
                    let run = if started_here { engine.call(RunPause { run: id }).await?.run } else { watcher.run };
                    self.format.show(&OneRun { run }, |left| summary(&left.run));
                    return Ok(CANCELLED.into());
                }
                line = desk.typed() => {
                    desk.hear(line).await?;
                    continue;
                }
                event = async { if backlog.is_empty() { events.next_event().await } else { backlog.pop() } } => event,
            };
            match event.ok_or_else(engine_gone)? {
                Event::Orchestration(event) => watcher.take(*event),
                Event::ApprovalAsked { approval } if watcher.workers.contains(&approval.session_key) => {
                    desk.ask(*approval)
                }
                Event::ApprovalSettled { id, .. } => desk.settled(&id),
                Event::Reset {} => (watcher, events) = Watcher::begin(self, id.clone()).await?,
                _ => {}
            }
        }
        let completed = watcher.run.status == RunStatus::Completed;
        self.format.show(&OneRun { run: watcher.run }, |OneRun { run }| match run.status {
            RunStatus::Blocked => format!("{}\nSee what it needs with `coppice inbox`.", summary(run)),
            _ => summary(run),
        });
        Ok(if completed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
