//! A temporary user who has the real agents, with no network but the mock model.

use std::cell::Cell;
use std::io::Write;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use coppice_testkit::{Engine, Sandbox, Value, json, text, write};

const OFFLINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agents/offline");

/// Starts this test program again inside `offline`, for this one test.
pub fn offline(test: impl FnOnce()) {
    if std::env::var_os("MOCK_URL").is_some() {
        return test();
    }
    let name = std::thread::current().name().expect("a test's thread has its name").to_owned();
    let trial = Command::new(OFFLINE).arg("true").output().expect("the script runs");
    if !trial.status.success() {
        let reason = format!("this system allows no network namespace: {}", String::from_utf8_lossy(&trial.stderr));
        assert!(std::env::var("CI").as_deref() != Ok("true"), "nothing is skipped in CI, and {reason}");
        // Unlike `eprintln`, this is shown for a test that passes.
        let _ = writeln!(std::io::stderr(), "SKIPPED {name}, since {}", reason.trim());
        return;
    }
    let installed = Path::new(OFFLINE).with_file_name("node_modules").exists();
    assert!(installed, "the agents are not installed. Run `npm ci --prefix tests/agents`.");
    let program = std::env::current_exe().unwrap();
    let output = Command::new(OFFLINE).arg(program).args(["--exact", &name]).output().expect("the script runs");
    let printed = [output.stdout, output.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
}

pub struct Lab {
    pub agent: &'static str,
    pub sandbox: Sandbox,
    /// `HOME`.
    pub user: PathBuf,
}

impl Lab {
    pub fn new(agent: &'static str) -> Self {
        let mut sandbox = Sandbox::new(env!("CARGO_BIN_EXE_coppice"));
        sandbox.env.extend(std::env::vars_os());
        Self { agent, sandbox, user: std::env::home_dir().unwrap() }
    }

    /// Starts the engine, and a session in a new repository with these files.
    pub fn chat(&self, files: &[(&str, &str)], mode: &str) -> Chat {
        self.open_chat(self.sandbox.start(), self.sandbox.repository("project", files), mode)
    }

    pub fn trusted_chat(&self, files: &[(&str, &str)], mode: &str) -> Chat {
        let (engine, project) = (self.sandbox.start(), self.sandbox.repository("project", files));
        engine.call("projects.trust", json!({ "cwd": project }));
        self.open_chat(engine, project, mode)
    }

    fn open_chat(&self, engine: Engine, project: PathBuf, mode: &str) -> Chat {
        let key = engine.create_session(&project, json!({ "agentId": self.agent, "permissionMode": mode }));
        let cwd = text(&engine.session(&key)["spawnedCwd"]).into();
        Chat { engine, key, project, cwd, seen: Cell::new(0) }
    }

    /// The error of a start that must fail.
    pub fn failed_start(&self, files: &[(&str, &str)]) -> Value {
        let cwd = self.sandbox.repository("project", files);
        let params = json!({ "agentId": self.agent, "cwd": cwd, "message": "Hello" });
        let error = self.sandbox.start().refusal("sessions.create", params);
        assert_eq!(
            (text(&error["code"]), text(&error["data"]["stage"])),
            ("start_failed", "agent_readiness"),
            "{error}"
        );
        error
    }

    pub fn restart(&self, chat: Chat, end: fn(Engine)) -> Chat {
        end(chat.engine);
        Chat { engine: self.sandbox.start(), seen: Cell::new(0), ..chat }
    }

    pub fn open_gate(&self, name: &str) {
        write(self.user.join(name), "");
    }

    pub fn add_codex_settings(&self, settings: &str) {
        let file = self.user.join(".codex/config.toml");
        write(&file, std::fs::read_to_string(&file).unwrap() + settings);
    }
}

/// One session, and the engine that runs it.
pub struct Chat {
    engine: Engine,
    pub key: String,
    pub project: PathBuf,
    pub cwd: PathBuf,
    /// How many items `new_items` has passed.
    seen: Cell<usize>,
}

impl Deref for Chat {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl Chat {
    pub fn begin_turn(&self, script: &str) -> String {
        self.seen.set(self.history(&self.key).len());
        self.send(&self.key, script)
    }

    /// Waits for a turn that must end well, and gives the agent's messages since it was begun.
    #[track_caller]
    pub fn finish(&self, turn: &str) -> Vec<String> {
        assert_eq!(self.wait_for_turn(turn), "ok", "{:#}", json!(self.history(&self.key)));
        self.new_items("assistant").iter().map(|item| text(&item["text"]).to_owned()).collect()
    }

    #[track_caller]
    pub fn turn(&self, script: &str) -> Vec<String> {
        self.finish(&self.begin_turn(script))
    }

    /// Those of one kind, since the latest turn was begun. No event so far may have been unknown to the driver.
    #[track_caller]
    pub fn new_items(&self, kind: &str) -> Vec<Value> {
        let items = self.history(&self.key);
        assert_eq!(items.iter().find(|item| item["notice"]["raw"] == true), None);
        items.into_iter().skip(self.seen.get()).filter(|item| item["kind"] == kind).collect()
    }

    /// Answers the next request, and gives it.
    #[track_caller]
    pub fn decide(&self, decision: &str) -> Value {
        self.answer(&self.key, decision)["request"].take()
    }

    /// Any call that takes only the session.
    pub fn tell(&self, method: &str) -> Value {
        let name = if method.starts_with("sessions.") { "key" } else { "sessionKey" };
        self.call(method, json!({ name: self.key }))
    }

    pub fn update(&self, setting: &str, value: &str) {
        self.call("sessions.update", json!({ "key": self.key, setting: value }));
    }

    /// Waits until the session is said to be held up for this reason, and gives that activity.
    #[track_caller]
    pub fn delay(&self, reason: &str) -> Value {
        let told = |data: &Value| data["session"]["activity"]["text"].as_str().is_some_and(|it| it.contains(reason));
        self.event("session.changed", told)["session"]["activity"].take()
    }

    pub fn read(&self, file: &str) -> Option<String> {
        std::fs::read_to_string(self.cwd.join(file)).ok()
    }
}

/// By its command line, since a sandbox has process ids of its own. Only this test's processes are in view.
pub fn runs(command: &str) -> bool {
    let processes = Command::new("ps").args(["-eo", "args="]).output().expect("ps runs").stdout;
    String::from_utf8_lossy(&processes).lines().any(|line| line == command)
}
