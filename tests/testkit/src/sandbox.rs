use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::{Client, Engine};

/// A temporary user, with nothing of the developer's own: no agents, no git settings, no desktop.
pub struct Sandbox {
    pub root: PathBuf,
    /// `COPPICE_HOME`.
    pub home: PathBuf,
    /// Where the agent `scripted` keeps its conversations, and looks for gates and switches.
    pub agent_home: PathBuf,
    /// All that a program started here gets.
    pub env: BTreeMap<OsString, OsString>,
    /// The `coppice` program.
    pub program: PathBuf,
    _folder: TempDir,
}

/// Writes a file, with the folders above it.
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    let path = path.as_ref();
    fs::create_dir_all(path.parent().expect("a file has a folder")).expect("the folder can be made");
    fs::write(path, content).expect("the file can be written");
}

fn on_path(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file());
    found.unwrap_or_else(|| panic!("{name} is not on PATH"))
}

impl Sandbox {
    /// `program` is `env!("CARGO_BIN_EXE_coppice")`. The settings start with the agent `scripted`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let folder = tempfile::Builder::new().prefix("coppice-").tempdir().expect("a temporary folder can be made");
        let root = folder.path().canonicalize().expect("it exists");
        let (home, agent_home, user) = (root.join("data"), root.join("agent"), root.join("user"));
        write(user.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
        fs::create_dir(&agent_home).expect("the folder can be made");
        let env = [
            ("PATH", OsStr::new("/usr/local/bin:/usr/bin:/bin")),
            ("HOME", user.as_os_str()),
            ("COPPICE_HOME", home.as_os_str()),
            ("SHELL", "/bin/sh".as_ref()),
            ("LANG", "C.UTF-8".as_ref()),
            ("GIT_CONFIG_NOSYSTEM", "1".as_ref()),
        ];
        let env = env.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let sandbox = Self { root, home, agent_home, env, program: program.into(), _folder: folder };
        sandbox.configure("");
        sandbox
    }

    /// Rewrites `config.toml` as `settings`, followed by the agent `scripted`.
    pub fn configure(&self, settings: &str) {
        write(self.home.join("config.toml"), format!("{settings}\n{}", self.scripted_agent("scripted", &[])));
    }

    /// The table of `config.toml` for a scripted agent with further flags.
    pub fn scripted_agent(&self, id: &str, flags: &[&str]) -> String {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("scripted-agent").join("agent.mjs");
        let mut command = vec![json!(on_path("node")), json!(script), json!("--home"), json!(self.agent_home)];
        command.extend(flags.iter().map(|flag| json!(flag)));
        format!("[agents.{id}]\nprotocol = \"acp\"\ncommand = {}\n", json!(command))
    }

    pub fn set_env(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.insert(name.into(), value.into());
    }

    /// Lets a scripted agent past `@@hold NAME`, or turns on one of its switches.
    pub fn open_gate(&self, name: &str) {
        write(self.agent_home.join(name), "");
    }

    /// The process of each start of a scripted agent, oldest first.
    pub fn agent_pids(&self) -> Vec<u32> {
        let starts = fs::read_to_string(self.agent_home.join("starts")).unwrap_or_default();
        starts.lines().map(|pid| pid.parse().expect("a line is a pid")).collect()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.root);
        command
    }

    pub fn coppice(&self) -> Command {
        self.command(&self.program)
    }

    /// Runs a shell script that must succeed, and gives what it printed, less the last line break.
    #[track_caller]
    pub fn sh(&self, folder: impl AsRef<Path>, script: &str) -> String {
        let output = self.command("sh").args(["-ec", script]).current_dir(folder).output().expect("sh runs");
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "{script}\n{}\n{stdout}{stderr}", output.status);
        stdout.trim_end_matches('\n').to_owned()
    }

    /// A repository with `README.md` and `files` in one commit on `main`.
    pub fn repository(&self, name: &str, files: &[(&str, &str)]) -> PathBuf {
        let folder = self.root.join(name);
        for (path, content) in [("README.md", "# Project\n")].iter().chain(files) {
            write(folder.join(path), content);
        }
        self.sh(&folder, "git init -q --initial-branch=main && git add . && git commit -qm Start");
        folder
    }

    /// Starts `coppice serve`, and connects to it.
    pub fn start(&self) -> Engine {
        self.serve(self.coppice())
    }

    /// Like [`Sandbox::start`], with an engine that is killed when it reaches the named fail point.
    pub fn start_failing_at(&self, fail_point: &str) -> Engine {
        let mut command = self.coppice();
        command.env("COPPICE_FAIL_AT", fail_point);
        self.serve(command)
    }

    /// Like [`Sandbox::start`], for a command that runs `coppice` in some other way. `serve` is added to it.
    pub fn serve(&self, command: Command) -> Engine {
        Engine::start(command, &self.home)
    }
}

impl Drop for Sandbox {
    /// Stops an engine that a CLI command started.
    fn drop(&mut self) {
        if let Ok(client) = Client::try_connect(&self.home) {
            client.begin("engine.shutdown", json!({})).outcome();
        }
    }
}
