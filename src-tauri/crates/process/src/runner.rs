use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::environment::{EnvSource, Environment, Variables, find_program, search_path, set_search_path};
use crate::{Command, platform};

#[derive(Clone)]
pub struct Runner {
    supervisor: Arc<Path>,
    environment: Arc<Environment>,
    path_suffix: Arc<[PathBuf]>,
}

impl Runner {
    /// `supervisor` is a program that calls [`crate::supervise_if_asked`].
    pub fn new(supervisor: PathBuf, source: EnvSource) -> Self {
        Self {
            supervisor: supervisor.into(),
            environment: Arc::new(Environment::new(source)),
            path_suffix: Arc::new([]),
        }
    }

    /// A runner that also looks in `dir`, after everywhere else.
    pub fn with_path_suffix(&self, dir: impl Into<PathBuf>) -> Self {
        let path_suffix = self.path_suffix.iter().cloned().chain([dir.into()]).collect();
        Self { path_suffix, ..self.clone() }
    }

    pub async fn which(&self, name: impl AsRef<OsStr>) -> Option<PathBuf> {
        let name = Path::new(name.as_ref());
        find_program(name, &self.variables(name, Duration::ZERO).await)
    }

    /// A variable as programs get it.
    pub async fn variable(&self, name: &str) -> Option<String> {
        let variables = self.variables(Path::new(platform::SHELL), Duration::ZERO).await;
        variables.get(OsStr::new(name))?.to_str().map(str::to_owned)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        Command::new(self.clone(), program.as_ref().into())
    }

    /// A supervised `sh -c`.
    pub fn shell(&self, script: impl AsRef<OsStr>) -> Command {
        self.command(platform::SHELL).arg("-c").arg(script).supervised()
    }

    pub fn supervisor(&self) -> &Path {
        &self.supervisor
    }

    /// A runner with exactly these variables, which never asks a login shell.
    pub(crate) fn with_variables(variables: Variables) -> Self {
        Self::new(PathBuf::new(), EnvSource::Exactly(variables.into_iter().collect()))
    }

    pub(crate) async fn variables(&self, program: &Path, patience: Duration) -> Variables {
        let mut variables = self.environment.variables(program, patience).await;
        let folders = search_path(&variables).into_iter().chain(self.path_suffix.iter().cloned());
        set_search_path(&mut variables, folders);
        variables
    }
}
