//! The commands that get a machine and a project ready.

use std::path::PathBuf;
use std::process::ExitCode;

use coppice_api::agents::{Agent, AgentsInstall, AgentsList};
use coppice_api::engine::{Check, CheckStatus, EngineDoctor};
use coppice_api::projects::{ProjectsInspect, ProjectsTrust, ProjectsUntrust};
use coppice_api::{ApiResult, Event, Method};

use crate::args::Agents;
use crate::output::{indented, table};
use crate::{Cli, full_path};

fn check_lines(Check { name, status, detail, next_steps }: &Check) -> String {
    format!("{:<8} {name}: {detail}\n{}", status.to_string(), indented(&next_steps.join("\n"), "           "))
}

fn agent_row(agent: &Agent) -> [String; 3] {
    let state = agent.problem.as_ref().or(agent.version.as_ref()).map_or("found", String::as_str);
    [agent.id.clone(), agent.name.clone(), state.to_owned()]
}

impl Cli {
    /// Makes a call, and hands over each event that comes before its answer.
    pub async fn watching<M: Method>(&self, call: M, mut on_event: impl FnMut(Event)) -> ApiResult<M::Result> {
        let mut events = self.engine.subscribe(None).await?;
        let mut answer = std::pin::pin!(self.engine.call(call));
        loop {
            tokio::select! {
                biased;
                Some(event) = events.next_event() => on_event(event),
                result = &mut answer => {
                    events.rest().await.unwrap_or_default().into_iter().for_each(on_event);
                    return result;
                }
            }
        }
    }

    pub async fn doctor(&self) -> ApiResult<ExitCode> {
        let report = self.engine.call(EngineDoctor {}).await?;
        self.format.show(&report, |report| report.checks.iter().map(check_lines).collect());
        let failed = report.checks.iter().any(|check| check.status == CheckStatus::Failed);
        Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    pub async fn agents(&self, command: Option<Agents>) -> ApiResult<()> {
        let Some(Agents::Install { agent }) = command else {
            let list = self.engine.call(AgentsList::default()).await?;
            self.format.show(&list, |list| table(["ID", "NAME", "VERSION"], list.agents.iter().map(agent_row)));
            return Ok(());
        };
        let progress = |event| match event {
            Event::AgentInstalling { id, message } if id.eq_ignore_ascii_case(&agent) => self.format.note(&message),
            _ => {}
        };
        let installed = self.watching(AgentsInstall { id: agent.clone() }, progress).await?;
        self.format.show(&installed, |agent| format!("{} is ready.", agent.name));
        Ok(())
    }

    pub async fn trust(&self, folder: Option<PathBuf>, revoke: bool) -> ApiResult<()> {
        let cwd = full_path(folder)?;
        if revoke {
            let done = self.engine.call(ProjectsUntrust { cwd: cwd.clone() }).await?;
            self.format.show(&done, |_| format!("The project at {} is no longer trusted.", cwd.display()));
            return Ok(());
        }
        let project = self.engine.call(ProjectsInspect { cwd: cwd.clone() }).await?;
        self.format.show(&self.engine.call(ProjectsTrust { cwd }).await?, |_| {
            let commands = project.commands.iter().map(|(name, command)| indented(&format!("{name}: {command}"), "  "));
            let files = project.agent_files.iter().map(|file| format!("  {}\n", file.path.display()));
            format!(
                "Trusted {}, as it now stands.\n{}",
                project.root.display(),
                commands.chain(files).collect::<String>()
            )
        });
        Ok(())
    }
}
