//! Which environment each project's programs get.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use coppice_process::{EnvSource, Runner};

use crate::Engine;

#[derive(Clone, Debug)]
pub enum Environment {
    /// Every project gets the engine's own variables.
    Inherited,
    /// The engine was started from a shell in this folder. That project gets the shell's variables,
    /// and every other the user's login environment.
    InheritedOnlyIn(PathBuf),
    /// Every project gets these variables and no others.
    Exactly(Vec<(OsString, OsString)>),
}

pub(crate) struct Runners {
    general: Runner,
    launch_project: Option<(PathBuf, Runner)>,
}

impl Runners {
    pub fn new(environment: Environment, supervisor: &Path, installed_agents: &Path) -> Self {
        let runner = |source| {
            let runner = Runner::new(supervisor.to_owned(), source).with_path_suffix(installed_agents);
            // So that an agent finds `coppice` even when it is not installed.
            supervisor.parent().map_or_else(|| runner.clone(), |programs| runner.with_path_suffix(programs))
        };
        match environment {
            Environment::Inherited => Self { general: runner(EnvSource::Inherited), launch_project: None },
            Environment::Exactly(variables) => {
                Self { general: runner(EnvSource::Exactly(variables)), launch_project: None }
            }
            Environment::InheritedOnlyIn(folder) => {
                let root = folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&folder);
                let launch_project = Some((root.to_owned(), runner(EnvSource::Inherited)));
                Self { general: runner(EnvSource::Login), launch_project }
            }
        }
    }
}

impl Engine {
    /// For work that belongs to no project.
    pub(crate) fn runner(&self) -> &Runner {
        self.runners.launch_project.as_ref().map_or(&self.runners.general, |(_, runner)| runner)
    }

    pub(crate) fn runner_for(&self, root: &Path) -> &Runner {
        match &self.runners.launch_project {
            Some((launched_in, runner)) if launched_in == root => runner,
            _ => &self.runners.general,
        }
    }
}
