//! The `coppice` command as a person or a script meets it: both streams and the exit status.

mod engine;
mod sessions;
mod terminal;
mod turns;
mod worktrees;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use coppice_testkit::{Sandbox, Value};

/// A user in a repository. The first command starts an engine, which stops with the sandbox.
struct User {
    sandbox: Sandbox,
    repository: PathBuf,
    _masks: insta::internals::SettingsBindDropGuard,
}

impl User {
    fn new() -> Self {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_coppice"));
        let mut masks = insta::Settings::clone_current();
        masks.add_filter(r"/\S*/coppice-\w{6}", "[tmp]");
        masks.add_filter(r"worktrees/[0-9a-f]{16}", "worktrees/[repo]");
        masks.add_filter(r"(ask|turn|wt)_[0-9a-f]{16}", "${1}_[id]");
        masks.add_filter(r"\b[0-9a-f]{16}\b|\b[0-9a-f]{8}\b", "[ key  ]");
        masks.add_filter(r"\b[0-9a-f]{10}\b", "[commit]");
        masks.add_filter(r"\d+[sm] ago +", "[age]    ");
        Self { repository: sandbox.repository("shop", &[]), sandbox, _masks: masks.bind_to_scope() }
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.coppice();
        command.args(args).current_dir(&self.repository).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, args: &[&str]) -> String {
        shown(self.command(args).output().unwrap())
    }

    fn pipe(&self, input: &str, args: &[&str]) -> String {
        let mut child = self.command(args).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        shown(child.wait_with_output().unwrap())
    }

    /// With `--json`, a command that succeeds prints its result and nothing else.
    #[track_caller]
    fn json(&self, args: &[&str]) -> Value {
        let output = self.command(args).arg("--json").output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{}", shown(output));
        String::from_utf8(output.stdout).unwrap().parse().unwrap()
    }

    /// Runs a first turn to its end, and gives the folder that it ran in.
    fn start(&self, task: &str) -> PathBuf {
        coppice_testkit::text(&self.json(&["run", "--agent", "scripted", task])["entry"]["spawnedCwd"]).into()
    }
}

fn shown(Output { status, stdout, stderr }: Output) -> String {
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    format!("{stdout}--- stderr\n{stderr}--- {status}")
}
