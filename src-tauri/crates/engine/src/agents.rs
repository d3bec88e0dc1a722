//! Which agents there are, and installing the missing ones.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use coppice_agents::{Definition, FailureKind, Protocol, builtin, install, install_bin, probe};
use coppice_api::agents::{Agent, Agents, AgentsInstall, AgentsList};
use coppice_api::{ApiError, ApiResult, Code, Event, Handle};
use futures_util::future::try_join_all;

use crate::config::{AgentEntry, mistake_in};
use crate::{Call, Engine, lock};

const INSTALL_FOLDER: &str = "agents";

/// A command, with the file that it runs and when that last changed.
type Program = (Vec<String>, PathBuf, Option<SystemTime>);

#[derive(Default)]
pub(crate) struct Catalog {
    versions: Mutex<HashMap<Program, String>>,
    installing: tokio::sync::Mutex<()>,
}

pub(crate) fn installed_programs(home: &Path) -> PathBuf {
    install_bin(&home.join(INSTALL_FOLDER))
}

fn define(id: String, entry: AgentEntry, built_in: Option<&Definition>) -> Result<Definition, String> {
    let lacks = |what| format!("[agents.{id}] needs {what}");
    let protocol = entry.protocol.or(built_in.map(|known| known.protocol));
    let package = built_in.and_then(|known| known.package.clone()).filter(|_| entry.command.is_none());
    let command = entry.command.or_else(|| built_in.map(|known| known.command.clone()));
    Ok(Definition {
        protocol: protocol.ok_or_else(|| lacks(r#"a protocol: "acp", "claude" or "codex""#))?,
        command: command
            .filter(|words| words.first().is_some_and(|program| !program.is_empty()))
            .ok_or_else(|| lacks(r#"a command, such as ["my-agent", "--acp"]"#))?,
        name: entry.name.or_else(|| built_in.map(|known| known.name.clone())).unwrap_or_else(|| id.clone()),
        env: entry.env.into_iter().collect(),
        sign_in: built_in.and_then(|known| known.sign_in.clone()),
        package,
        id,
    })
}

impl Engine {
    /// The built-in agents first.
    pub(crate) fn agent_definitions(&self) -> ApiResult<Vec<Definition>> {
        self.definitions_in(self.config()?)
    }

    pub(crate) fn definitions_in(&self, config: crate::config::Config) -> ApiResult<Vec<Definition>> {
        let mut definitions = builtin();
        for (id, entry) in config.agents {
            let index = definitions.iter().position(|known| known.id == id);
            let definition = define(id, entry, index.map(|index| &definitions[index]))
                .map_err(|cause| mistake_in(&self.config_path(), cause))?;
            match index {
                Some(index) => definitions[index] = definition,
                None => definitions.push(definition),
            }
        }
        Ok(definitions)
    }

    pub(crate) fn agent_definition(&self, id: &str) -> ApiResult<Definition> {
        let definitions = self.agent_definitions()?;
        let exact = definitions.iter().find(|known| known.id == id);
        let found = exact.or_else(|| definitions.iter().find(|known| known.id.eq_ignore_ascii_case(id)));
        found.cloned().ok_or_else(|| {
            let ids: Vec<_> = definitions.iter().map(|known| known.id.as_str()).collect();
            ApiError::new(Code::NotFound, format!("Agent not found: {id}"))
                .next_step(format!("Choose one of {}, or add it to config.toml.", ids.join(", ")))
        })
    }

    pub(crate) async fn list_agents(&self, versions: bool) -> ApiResult<Vec<Agent>> {
        try_join_all(self.agent_definitions()?.into_iter().map(|definition| self.describe(definition, versions))).await
    }

    async fn describe(&self, definition: Definition, with_version: bool) -> ApiResult<Agent> {
        let program = &definition.command[0];
        let found = match self.runner().which(program).await {
            Some(path) if with_version => self.version_of(&definition, path).await,
            Some(_) => Ok(None),
            None => Err(format!("{program} was not found.")),
        };
        let id = definition.id.clone();
        Ok(Agent {
            models: self.store.read(move |db| Ok(db.agent_models(&id)?)).await?,
            available: found.is_ok(),
            problem: found.as_ref().err().cloned(),
            version: found.unwrap_or_default(),
            id: definition.id,
            name: definition.name,
            package: definition.package,
        })
    }

    async fn version_of(&self, definition: &Definition, path: PathBuf) -> Result<Option<String>, String> {
        // An unknown program may ignore `--version` and start up in earnest.
        if definition.protocol == Protocol::Acp && definition.package.is_none() {
            return Ok(None);
        }
        let changed_at = path.metadata().and_then(|file| file.modified()).ok();
        let program = (definition.command.clone(), path, changed_at);
        if let Some(version) = lock(&self.catalog.versions).get(&program) {
            return Ok(Some(version.clone()));
        }
        match probe(self.runner(), definition).await {
            Ok(version) => {
                lock(&self.catalog.versions).insert(program, version.clone());
                Ok(Some(version))
            }
            Err(failure) if failure.kind == FailureKind::NotStarted => Err(failure.message),
            Err(_) => Ok(None),
        }
    }
}

impl Handle<AgentsList> for Call {
    async fn handle(&self, AgentsList { versions }: AgentsList) -> ApiResult<Agents> {
        Ok(Agents { agents: self.engine.list_agents(versions != Some(false)).await? })
    }
}

impl Handle<AgentsInstall> for Call {
    async fn handle(&self, AgentsInstall { id }: AgentsInstall) -> ApiResult<Agent> {
        let engine = &self.engine;
        let definition = engine.agent_definition(&id)?;
        let _alone = engine.catalog.installing.lock().await;
        let progress = |message| drop(engine.announce(Event::AgentInstalling { id: definition.id.clone(), message }));
        install(engine.runner(), &definition, &engine.home.join(INSTALL_FOLDER), progress).await.map_err(
            |failure| {
                ApiError::new(Code::InstallFailed, failure.message)
                    .next_step(format!("Try again, or install {} yourself and put it on PATH.", definition.name))
            },
        )?;
        engine.describe(definition, true).await
    }
}
