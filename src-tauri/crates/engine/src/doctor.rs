use coppice_api::agents::Agent;
use coppice_api::engine::{Check, CheckStatus, DoctorReport, EngineDoctor};
use coppice_api::wire::VERSION;
use coppice_api::{ApiResult, Handle, Problem};

use crate::{Call, Engine};

pub(crate) fn sound(name: &str, detail: String) -> Check {
    Check { name: name.to_owned(), status: CheckStatus::Ok, detail, next_steps: Vec::new() }
}

pub(crate) fn troubled(name: String, status: CheckStatus, problem: Problem) -> Check {
    Check { name, status, detail: problem.message, next_steps: problem.next_steps }
}

/// One missing agent matters little while another is there.
fn agent_check(agent: &Agent, any_available: bool) -> Check {
    let Some(problem) = &agent.problem else {
        return sound(&agent.id, agent.version.clone().unwrap_or_else(|| "found".to_owned()));
    };
    let status = if any_available { CheckStatus::Warning } else { CheckStatus::Failed };
    troubled(agent.id.clone(), status, Problem::new(problem, how_to_get(&agent.id, agent.package.is_some())))
}

pub(crate) fn how_to_get(agent_id: &str, installable: bool) -> String {
    if installable {
        format!("Install it in Settings, or with `coppice agents install {agent_id}`.")
    } else {
        format!("Check the command under [agents.{agent_id}] in config.toml.")
    }
}

impl Engine {
    async fn store_check(&self) -> Check {
        let path = self.home.join("coppice.db").display().to_string();
        let problem = match self.store.read(|db| Ok(db.damage()?)).await {
            Ok(findings) if findings.is_empty() => return sound("store", path),
            Ok(findings) => Problem::new(
                format!("{path} is damaged: {}", findings.join("; ")),
                "Quit Coppice, and copy the file somewhere safe before you replace it.",
            ),
            Err(error) => error.into(),
        };
        troubled("store".to_owned(), CheckStatus::Failed, problem)
    }

    async fn settings_checks(&self) -> Vec<Check> {
        match self.list_agents(true).await {
            Ok(agents) => {
                let any_available = agents.iter().any(|agent| agent.available);
                let settings = sound("settings", self.config_path().display().to_string());
                std::iter::once(settings).chain(agents.iter().map(|agent| agent_check(agent, any_available))).collect()
            }
            Err(error) => vec![troubled("settings".to_owned(), CheckStatus::Failed, error.into())],
        }
    }
}

impl Handle<EngineDoctor> for Call {
    async fn handle(&self, _: EngineDoctor) -> ApiResult<DoctorReport> {
        let engine = &self.engine;
        let (store, worktrees, settings) =
            tokio::join!(engine.store_check(), engine.worktree_checks(), engine.settings_checks());
        let checks = [vec![sound("engine", VERSION.to_owned()), store], worktrees, settings].concat();
        Ok(DoctorReport { checks })
    }
}
