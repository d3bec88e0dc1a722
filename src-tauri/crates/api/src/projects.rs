use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use macro_rules_attribute::apply;

use crate::sessions::PermissionMode;
use crate::{Empty, Millis};

methods! {
    /// The projects that sessions have been started in, most recent first.
    "projects.list": ProjectsList => Projects;
    /// What is at `cwd`: its branches, what trusting it would allow, and its allow rules.
    "projects.inspect": ProjectsInspect => ProjectDetails;
    /// Allows the project's commands, and the agents' own settings and hooks under `cwd`, as they now stand.
    "projects.trust": ProjectsTrust => Empty;
    /// Withdraws all trust from the project.
    "projects.untrust": ProjectsUntrust => Empty;
    /// Lets agents in every worktree of the project do something without asking.
    "projects.addRule": ProjectsAddRule => Empty;
    /// Removes an allow rule.
    "projects.removeRule": ProjectsRemoveRule => Empty;
}

/// A project, with the choices of its latest session.
#[apply(record)]
pub struct Project {
    pub root: PathBuf,
    pub name: String,
    pub used_at: Millis,
    pub agent_id: String,
    pub worktree: bool,
    pub base_ref: Option<String>,
    pub model: Option<String>,
    pub permission_mode: PermissionMode,
}

#[apply(params)]
pub struct ProjectsList {}

#[apply(record)]
pub struct Projects {
    pub projects: Vec<Project>,
}

#[apply(params)]
pub struct ProjectsInspect {
    pub cwd: PathBuf,
}

#[apply(record)]
pub struct ProjectDetails {
    pub root: PathBuf,
    pub name: String,
    /// Only a `repository` can have worktrees.
    pub kind: ProjectKind,
    /// What is checked out at `cwd`; absent on a detached HEAD.
    pub branch: Option<String>,
    pub branches: Vec<String>,
    /// From `.coppice/config.toml`, by name.
    pub commands: BTreeMap<String, String>,
    /// The agents' own settings and hooks under `cwd`, and the project's teams.
    pub agent_files: Vec<AgentFile>,
    /// The project is trusted, and nothing above has changed since.
    pub trusted: bool,
    pub rules: Vec<AllowRule>,
}

#[apply(word)]
pub enum ProjectKind {
    Repository,
    NoCommits,
    Folder,
}

#[apply(record)]
pub struct AgentFile {
    pub path: PathBuf,
    pub trusted: bool,
}

#[apply(tagged)]
#[derive(Eq)]
pub enum AllowRule {
    /// This command exactly, or, when it ends in ` *`, with any further arguments.
    Command { command: String },
    /// Any use of the tool with this name.
    Tool { name: String },
}

#[apply(params)]
pub struct ProjectsTrust {
    pub cwd: PathBuf,
}

#[apply(params)]
pub struct ProjectsUntrust {
    pub cwd: PathBuf,
}

#[apply(params)]
pub struct ProjectsAddRule {
    pub cwd: PathBuf,
    pub rule: AllowRule,
}

#[apply(params)]
pub struct ProjectsRemoveRule {
    pub cwd: PathBuf,
    pub rule: AllowRule,
}

/// What a project is called: its folder's name.
pub fn project_name(root: &Path) -> String {
    root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned()
}
