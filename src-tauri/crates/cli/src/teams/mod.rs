pub mod args;
mod report;
mod watch;

use std::process::ExitCode;

use coppice_api::ApiResult;
use coppice_api::orchestration::{RunList, RunShow, SendMail};
use coppice_api::teams::*;

use crate::names::Among;
use crate::orchestration::text_or_input;
use crate::{Cli, full_path};

impl Cli {
    pub async fn team(&self, command: args::Team) -> ApiResult<ExitCode> {
        use args::Team::*;
        let (engine, format) = (&self.engine, self.format);
        match command {
            Start { definition: name, objective, project, lead, mode, base, detach } => {
                let create = TeamsCreate {
                    name,
                    cwd: full_path(project.cwd)?,
                    objective: text_or_input(objective)?,
                    lead_session_id: match lead {
                        Some(lead) => Some(self.session(&lead, Among::Live).await?.key),
                        None => None,
                    },
                    permission_mode: mode,
                    base_ref: base,
                    draft_id: None,
                };
                let team = engine.call(create).await?;
                if !detach {
                    let names: Vec<_> = team.members.iter().map(|member| member.name.as_str()).collect();
                    format.note(&format!("Starting {}", names.join(", ")));
                    return self.watch_team(team.team_run_id).await;
                }
                format.show(&team, |team| team.team_run_id.to_string());
            }
            Ls => {
                let (listed, runs) = (engine.call(TeamsList {}).await?, engine.call(RunList {}).await?.runs);
                format.show(&listed, |listed| report::list(&listed.teams, &runs));
            }
            Show { team } => {
                let team = engine.call(TeamsGet { team_run_id: self.team_named(&team).await? }).await?;
                let run = engine.call(RunShow { run: team.run.clone() }).await?;
                format.show(&team, |team| report::details(team, &run));
            }
            Watch { team } => return self.watch_team(self.team_named(&team).await?).await,
            Send { team, member, text } => {
                let team_run_id = Some(self.team_named(&team).await?);
                let sent = engine.call(SendMail { to: member, text: text_or_input(text)?, team_run_id, from: None });
                format.show(&sent.await?, |sent| sent.id.to_string());
            }
            Stop { team } => {
                let team = engine.call(TeamsShutdown { team_run_id: self.team_named(&team).await? }).await?;
                let _ = self.watch_team(team.team_run_id).await?;
            }
            Resume { team } => {
                let team = engine.call(TeamsResume { team_run_id: self.team_named(&team).await? }).await?;
                let run = engine.call(RunShow { run: team.run.clone() }).await?.run;
                format.show(&team, |team| report::summary(team, &run));
            }
            Rm { team } => format
                .show(&engine.call(TeamsDelete { team_run_id: self.team_named(&team).await? }).await?, |_| {
                    "The team is deleted. Its branch stays, and `coppice ls --archived` has its members.".to_owned()
                }),
            Defs { project } => {
                let listed = engine.call(TeamsDefinitions { cwd: Some(full_path(project.cwd)?) }).await?;
                format.show(&listed, |listed| report::definitions(&listed.definitions));
            }
            Copy { definition: name, to, project } => {
                let copy = engine.call(TeamsCopy { name, to, cwd: Some(full_path(project.cwd)?) }).await?;
                format.show(&copy, |copy| copy.path.clone().unwrap_or_default().display().to_string());
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
