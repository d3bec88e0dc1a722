//! Projects: what is in one, and what the user has allowed it.

mod agent_files;
mod commands;

use std::path::Path;

use coppice_api::projects::{
    AgentFile, AllowRule, ProjectDetails, ProjectKind, Projects, ProjectsAddRule, ProjectsInspect, ProjectsList,
    ProjectsRemoveRule, ProjectsTrust, ProjectsUntrust, project_name,
};
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle};
use sha2::{Digest, Sha256};

pub(crate) use agent_files::is_agent_settings;

use crate::orchestration::teams::project_teams;
use crate::permissions::exact_rule;
use crate::worktrees::Place;
use crate::{Call, Engine};

/// What the user has allowed of the agents' own settings in one folder.
pub(crate) struct AgentTrust {
    /// The user has trusted the project at some time.
    pub project_trusted: bool,
    pub files: Vec<AgentFile>,
}

impl AgentTrust {
    pub fn allows_loading(&self) -> bool {
        self.project_trusted && self.files.iter().all(|file| file.trusted)
    }
}

/// Trust is given to content under a name, so any change to either withdraws it.
pub(crate) fn digest(name: &Path, content: &[u8]) -> String {
    hex::encode(
        Sha256::new()
            .chain_update(name.as_os_str().as_encoded_bytes())
            .chain_update([0])
            .chain_update(content)
            .finalize(),
    )
}

impl Engine {
    pub(crate) async fn agent_trust(&self, place: &Place) -> ApiResult<AgentTrust> {
        let (root, found) = (place.root.clone(), agent_files::find(place).await?);
        let trusted = self.store.read(move |db| Ok(db.trusted_digests(&root)?)).await?;
        let files = found
            .into_iter()
            .map(|(path, digest)| AgentFile { path, trusted: digest.is_some_and(|digest| trusted.contains(&digest)) });
        Ok(AgentTrust { files: files.collect(), project_trusted: !trusted.is_empty() })
    }

    /// The project's own rules, and its trusted `check`.
    pub(crate) async fn allow_rules(&self, root: &Path) -> ApiResult<Vec<AllowRule>> {
        let commands = self.project_commands(root).await.ok().filter(|commands| commands.trusted);
        let check = commands.and_then(|commands| exact_rule(&commands.check?));
        let root = root.to_owned();
        let mut rules = self.store.read(move |db| Ok(db.allow_rules(&root)?)).await?;
        rules.extend(check);
        Ok(rules)
    }
}

impl Handle<ProjectsList> for Call {
    async fn handle(&self, _: ProjectsList) -> ApiResult<Projects> {
        self.engine.store.read(|db| Ok(Projects { projects: db.projects()? })).await
    }
}

impl Handle<ProjectsInspect> for Call {
    async fn handle(&self, ProjectsInspect { cwd }: ProjectsInspect) -> ApiResult<ProjectDetails> {
        let engine = &self.engine;
        let place = engine.locate(&cwd).await?;
        let (commands, mut trust) = tokio::try_join!(engine.project_commands(&place.root), engine.agent_trust(&place))?;
        let Place { root, kind, branch, .. } = place;
        let (rules_of, trust_of) = (root.clone(), root.clone());
        let digests = engine.store.read(move |db| Ok(db.trusted_digests(&trust_of)?)).await?;
        let teams = project_teams(&root).into_iter();
        trust.files.extend(teams.map(|(path, digest)| AgentFile { path, trusted: digests.contains(&digest) }));
        Ok(ProjectDetails {
            name: project_name(&root),
            branches: if kind == ProjectKind::Repository { engine.branches(&root).await? } else { Vec::new() },
            trusted: commands.trusted && trust.allows_loading(),
            commands: commands.by_name(),
            agent_files: trust.files,
            rules: engine.store.read(move |db| Ok(db.allow_rules(&rules_of)?)).await?,
            root,
            kind,
            branch,
        })
    }
}

impl Handle<ProjectsTrust> for Call {
    async fn handle(&self, ProjectsTrust { cwd }: ProjectsTrust) -> ApiResult<Empty> {
        let place = self.engine.locate(&cwd).await?;
        let mut digests = vec![self.engine.project_commands(&place.root).await?.digest()];
        for (path, digest) in agent_files::find(&place).await? {
            digests.push(digest.ok_or_else(|| agent_files::unreadable(&path))?);
        }
        digests.extend(project_teams(&place.root).into_iter().map(|(_, digest)| digest));
        let root = place.root.clone();
        self.engine.store.write(move |tx| Ok(digests.iter().try_for_each(|digest| tx.trust(&root, digest))?)).await?;
        self.engine.relaunch_agents_in(&place.root).await;
        self.engine.project_trusted(&place.root).await;
        Ok(Empty {})
    }
}

impl Handle<ProjectsUntrust> for Call {
    async fn handle(&self, ProjectsUntrust { cwd }: ProjectsUntrust) -> ApiResult<Empty> {
        let root = self.engine.locate(&cwd).await?.root;
        let distrusted = root.clone();
        self.engine.store.write(move |tx| Ok(tx.untrust(&distrusted)?)).await?;
        self.engine.relaunch_agents_in(&root).await;
        Ok(Empty {})
    }
}

impl Handle<ProjectsAddRule> for Call {
    async fn handle(&self, ProjectsAddRule { cwd, rule }: ProjectsAddRule) -> ApiResult<Empty> {
        let rule = match rule {
            AllowRule::Command { command } => AllowRule::Command { command: command.trim().to_owned() },
            AllowRule::Tool { name } => AllowRule::Tool { name: name.trim().to_owned() },
        };
        let (AllowRule::Command { command: text } | AllowRule::Tool { name: text }) = &rule;
        if text.trim_end_matches('*').is_empty() {
            return Err(ApiError::new(Code::InvalidParams, "A rule must name a command or a tool.")
                .next_step("Write it like `cargo test *`. To allow everything, use the permission mode `full`."));
        }
        let root = self.engine.locate(&cwd).await?.root;
        self.engine.store.write(move |tx| Ok(tx.add_allow_rule(&root, &rule)?)).await?;
        Ok(Empty {})
    }
}

impl Handle<ProjectsRemoveRule> for Call {
    async fn handle(&self, ProjectsRemoveRule { cwd, rule }: ProjectsRemoveRule) -> ApiResult<Empty> {
        let root = self.engine.locate(&cwd).await?.root;
        self.engine.store.write(move |tx| Ok(tx.remove_allow_rule(&root, &rule)?)).await?;
        Ok(Empty {})
    }
}
