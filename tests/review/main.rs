//! Reviewing, rewinding, merging and finding work, through the socket and the command.

mod changes;
mod cli;
mod collisions;
mod comfort;
mod forks;
mod github;
mod reverts;
mod rewinds;
mod search;
mod upkeep;

use std::path::{Path, PathBuf};

use coppice_testkit::{Engine, Sandbox, Value, each, json, list, text, write};

/// An engine and a repository. The engine comes first, so that it is dropped first.
struct Desk {
    engine: Engine,
    sandbox: Sandbox,
    project: PathBuf,
}

struct Chat<'a> {
    desk: &'a Desk,
    key: String,
    folder: PathBuf,
}

/// Lines from `1` to `count`.
fn numbered(count: u32) -> String {
    (1..=count).map(|line| format!("{line}\n")).collect()
}

/// Puts a shell script on the sandbox's PATH.
fn install(sandbox: &mut Sandbox, name: &str, script: &str) {
    write(sandbox.root.join("bin").join(name), format!("#!/bin/sh\n{script}\n"));
    sandbox.sh(&sandbox.root, &format!("chmod +x bin/{name}"));
    sandbox.set_env("PATH", format!("{}/bin:/usr/bin:/bin", sandbox.root.display()));
}

impl Desk {
    fn new(files: &[(&str, &str)]) -> Self {
        Self::prepared(files, |_| {})
    }

    fn prepared(files: &[(&str, &str)], prepare: impl FnOnce(&mut Sandbox)) -> Self {
        let mut sandbox = Sandbox::new(env!("CARGO_BIN_EXE_coppice"));
        prepare(&mut sandbox);
        Self { project: sandbox.repository("project", files), engine: sandbox.start(), sandbox }
    }

    fn restart(self, fail_point: Option<&str>) -> Self {
        let Self { engine, sandbox, project } = self;
        engine.kill();
        Self {
            engine: fail_point.map_or_else(|| sandbox.start(), |point| sandbox.start_failing_at(point)),
            sandbox,
            project,
        }
    }

    fn chat(&self) -> Chat<'_> {
        self.chat_in(&self.project, json!({}))
    }

    fn chat_in(&self, cwd: &Path, more: Value) -> Chat<'_> {
        self.open(&self.engine.create_session(cwd, more))
    }

    fn open(&self, key: &str) -> Chat<'_> {
        Chat { desk: self, key: key.to_owned(), folder: text(&self.engine.session(key)["spawnedCwd"]).into() }
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.sandbox.sh(&self.project, script)
    }
}

impl Chat<'_> {
    fn own(&self, method: &str, mut params: Value) -> Value {
        match method.split('.').next() {
            Some("worktrees" | "github") => params["id"] = self.worktree(),
            _ => params["sessionKey"] = json!(self.key),
        }
        params
    }

    fn worktree(&self) -> Value {
        self.desk.engine.session(&self.key)["worktree"]["id"].take()
    }

    /// A call about this session, or its worktree.
    #[track_caller]
    fn call(&self, method: &str, params: Value) -> Value {
        self.desk.engine.call(method, self.own(method, params))
    }

    #[track_caller]
    fn refusal(&self, method: &str, params: Value) -> Value {
        self.desk.engine.refusal(method, self.own(method, params))
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.desk.sandbox.sh(&self.folder, script)
    }

    /// Runs a turn, and gives its id.
    #[track_caller]
    fn turn(&self, message: &str) -> String {
        let run_id = self.desk.engine.send(&self.key, message);
        assert_eq!(self.desk.engine.wait_for_turn(&run_id), "ok");
        run_id
    }

    #[track_caller]
    fn ask(&self, message: &str) -> Vec<String> {
        self.desk.engine.ask(&self.key, message)
    }

    fn said(&self) -> Vec<String> {
        let items = self.desk.engine.history(&self.key).into_iter().filter(|item| item["kind"] == "user");
        items.map(|item| text(&item["text"]).to_owned()).collect()
    }

    #[track_caller]
    fn changed(&self, scope: Value) -> Vec<String> {
        each(&self.call("changes.list", scope)["files"], "path").into_iter().map(str::to_owned).collect()
    }

    #[track_caller]
    fn file(&self, path: &str) -> Value {
        let changes = self.call("changes.list", json!({}));
        list(&changes["files"])
            .iter()
            .find(|file| file["path"] == path)
            .unwrap_or_else(|| panic!("{changes:#}"))
            .clone()
    }

    /// Every file's mode and bytes, HEAD, and the index.
    fn state(&self) -> String {
        self.sh("find . -name .git -prune -o ! -type d -printf '%p %M %l\\n' | sort
                 find . -name .git -prune -o -type f -exec cksum {} + | sort; git rev-parse HEAD; git ls-files --stage")
    }
}

#[track_caller]
fn assert_mentions(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{words:?} is not in {value:#}");
}
