//! The variables that programs get.

use std::collections::{BTreeMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::{Runner, platform};

pub(crate) type Variables = BTreeMap<OsString, OsString>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EnvSource {
    /// This process's variables, with PATH extended by the login shell's and the usual install folders.
    Inherited,
    /// What the user's login shell sets up, and nothing of the shell that started this process.
    Login,
    /// These and no others.
    Exactly(Vec<(OsString, OsString)>),
}

const LOGIN_LIMIT: Duration = Duration::from_secs(8);

/// What a login session has before its shell starts.
const LOGIN_SEED: &str = "HOME USER LOGNAME SHELL LANG LANGUAGE TZ TMPDIR DISPLAY WAYLAND_DISPLAY XAUTHORITY \
    DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK COPPICE_HOME";
const LOGIN_SEED_PREFIXES: [&str; 2] = ["LC_", "XDG_"];

/// These tie a process to one repository, engine, agent or shell, so a child would mistake where it is.
const NEVER_PASSED: &str = "GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_PREFIX \
    GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH GIT_NAMESPACE GIT_CONFIG \
    GIT_CONFIG_PARAMETERS GIT_GRAFT_FILE GIT_SHALLOW_FILE GIT_NO_REPLACE_OBJECTS GIT_REPLACE_REF_BASE \
    COPPICE_SOCKET COPPICE_TOKEN COPPICE_TERMINAL \
    CLAUDECODE CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SSE_PORT CLAUDE_CODE_SESSION_ID CLAUDE_CODE_CHILD_SESSION \
    CLAUDE_PROJECT_DIR CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED CODEX_THREAD_ID GEMINI_CLI OPENCODE OPENCODE_PID \
    PWD OLDPWD SHLVL _";

pub(crate) struct Environment {
    source: EnvSource,
    login: OnceLock<Login>,
}

/// The one run of the login shell.
struct Login {
    asked_at: Instant,
    answer: watch::Receiver<Option<Variables>>,
}

impl Environment {
    pub fn new(source: EnvSource) -> Self {
        Self { source, login: OnceLock::new() }
    }

    /// A program on the inherited PATH waits for the login shell only until that has had `patience`.
    pub async fn variables(&self, program: &Path, patience: Duration) -> Variables {
        let mut variables = match &self.source {
            EnvSource::Exactly(variables) => return variables.iter().cloned().collect(),
            EnvSource::Login => self.login(LOGIN_LIMIT).await.unwrap_or_else(login_seed),
            EnvSource::Inherited => {
                let mut variables: Variables = std::env::vars_os().collect();
                let at_hand = program.is_absolute() || find_program(program, &variables).is_some();
                let login = self.login(if at_hand { patience } else { LOGIN_LIMIT }).await.unwrap_or_default();
                let folders = search_path(&variables).into_iter().chain(search_path(&login));
                set_search_path(&mut variables, folders);
                variables
            }
        };
        let home = PathBuf::from(variables.get(OsStr::new("HOME")).cloned().unwrap_or_default());
        let folders = search_path(&variables).into_iter().chain(platform::install_folders(&home));
        set_search_path(&mut variables, folders);
        for name in NEVER_PASSED.split(' ') {
            variables.remove(OsStr::new(name));
        }
        variables
    }

    async fn login(&self, patience: Duration) -> Option<Variables> {
        let login = self.login.get_or_init(Login::ask);
        let mut answer = login.answer.clone();
        let deadline = login.asked_at + patience;
        if Instant::now() < deadline {
            let _ = timeout_at(deadline, answer.wait_for(Option::is_some)).await;
        }
        answer.borrow().clone()
    }
}

impl Login {
    fn ask() -> Self {
        let (sender, answer) = watch::channel(None);
        tokio::spawn(async move { sender.send_replace(login_variables().await) });
        Self { asked_at: Instant::now(), answer }
    }
}

async fn login_variables() -> Option<Variables> {
    const MARK: &str = "COPPICE_LOGIN_VARIABLES";
    let shell = std::env::var_os("SHELL").filter(|shell| !shell.is_empty()).unwrap_or(platform::SHELL.into());
    // Interactive, because nvm and its like are set up in files that only such a shell reads.
    let script = format!("printf '\\0%s\\0' {MARK}; /usr/bin/env -0; printf '%s\\0' {MARK}");
    let command = Runner::with_variables(login_seed()).command(shell).args(["-i", "-l", "-c", &script]);
    let output = command.timeout(LOGIN_LIMIT).output().await;
    let output = output.inspect_err(|error| tracing::warn!(%error, "the login shell gave no environment")).ok()?;
    let entries = output.stdout.split(|byte| *byte == 0).skip_while(|entry| *entry != MARK.as_bytes()).skip(1);
    let variables: Variables = entries
        .take_while(|entry| *entry != MARK.as_bytes())
        .filter_map(|entry| {
            let (name, value) = entry.split_at(entry.iter().position(|byte| *byte == b'=')?);
            Some((OsStr::from_bytes(name).into(), OsStr::from_bytes(&value[1..]).into()))
        })
        .collect();
    (!variables.is_empty()).then_some(variables)
}

fn login_seed() -> Variables {
    let kept = |name: &str| {
        LOGIN_SEED.split(' ').any(|kept| kept == name) || LOGIN_SEED_PREFIXES.iter().any(|kept| name.starts_with(kept))
    };
    let inherited = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(kept));
    inherited.chain([("PATH".into(), platform::SYSTEM_PATH.into())]).collect()
}

/// Relative entries are left out: they would run whatever a repository holds under that name.
pub(crate) fn search_path(variables: &Variables) -> Vec<PathBuf> {
    let path = variables.get(OsStr::new("PATH"));
    path.into_iter().flat_map(std::env::split_paths).filter(|folder| folder.is_absolute()).collect()
}

pub(crate) fn set_search_path(variables: &mut Variables, folders: impl Iterator<Item = PathBuf>) {
    let mut seen = HashSet::new();
    let usable = folders.filter(|folder| std::env::join_paths([folder]).is_ok() && seen.insert(folder.clone()));
    variables.insert("PATH".into(), std::env::join_paths(usable).unwrap_or_default());
}

pub(crate) fn find_program(name: &Path, variables: &Variables) -> Option<PathBuf> {
    if name.components().count() > 1 {
        return platform::is_executable(name).then(|| name.to_owned());
    }
    search_path(variables).into_iter().map(|folder| folder.join(name)).find(|path| platform::is_executable(path))
}
