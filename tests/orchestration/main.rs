//! Runs, tasks and workers through the engine's socket, with real git and agent processes.

mod assigning;
mod crashes;
mod graph;
mod mail;
mod merging;
mod plans;
mod refusals;
mod requests;
mod scheduler;
mod sessions;
mod workers;

use std::path::PathBuf;

use coppice_testkit::{Engine, Sandbox, Value, each, json, list, text};

const DONE: &str = r#"@@mcp worker_done {"summary":"done"}"#;
/// A worker that has taken its task, and stays in its turn.
const BUSY: &str = "Stay busy\n@@say Working\n@@hold never";

/// A run in a repository. The engine comes first, so that it is dropped first.
struct Project {
    engine: Engine,
    run: String,
    branch: String,
    repository: PathBuf,
    sandbox: Sandbox,
}

fn sandbox() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_coppice"))
}

fn merged(mut params: Value, more: Value) -> Value {
    more.as_object().into_iter().flatten().for_each(|(name, value)| params[name] = value.clone());
    params
}

/// The spec of a task that writes one file and reports.
fn writes(file: &str) -> String {
    format!("Write {file}\n@@write {file} {file}\n@@mcp worker_done {{\"summary\":\"wrote {file}\"}}")
}

#[track_caller]
fn assert_mentions(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{words:?} is not in {value:#}");
}

impl Project {
    fn new() -> Self {
        Self::within(sandbox())
    }

    fn within(sandbox: Sandbox) -> Self {
        let (repository, engine) = (sandbox.repository("shop", &[]), sandbox.start());
        let run =
            engine.call("orchestration.runCreate", json!({ "objective": "Checkout", "cwd": repository }))["run"].take();
        Self { engine, run: text(&run["id"]).into(), branch: text(&run["branch"]).into(), repository, sandbox }
    }

    /// With a session as its coordinator, whose key it also gives.
    fn coordinated(session: Value) -> (Self, String) {
        let mut project = Self::new();
        let key = project.engine.create_session(&project.repository, session);
        let run =
            project.tool(&key, "run_create", json!({ "objective": "Checkout", "cwd": project.repository }))["run"]
                .take();
        (project.run, project.branch) = (text(&run["id"]).into(), text(&run["branch"]).into());
        (project, key)
    }

    fn relaunch(self, end: fn(Engine), fail_point: Option<&str>) -> Self {
        end(self.engine);
        Self {
            engine: fail_point.map_or_else(|| self.sandbox.start(), |point| self.sandbox.start_failing_at(point)),
            ..self
        }
    }

    #[track_caller]
    fn call(&self, method: &str, params: Value) -> Value {
        self.engine.call(&format!("orchestration.{method}"), params)
    }

    #[track_caller]
    fn refusal(&self, method: &str, params: Value) -> Value {
        let error = self.engine.refusal(&format!("orchestration.{method}"), params);
        assert!(!list(&error["data"]["nextSteps"]).is_empty(), "{error}");
        error
    }

    /// Has an idle session call one of its tools, and gives the result or the error.
    #[track_caller]
    fn tool(&self, key: &str, name: &str, arguments: Value) -> Value {
        self.engine.ask(key, &format!("@@mcp {name} {arguments}")).pop().unwrap().parse().unwrap()
    }

    #[track_caller]
    fn task(&self, spec: &str, more: Value) -> String {
        text(&self.call("taskCreate", merged(json!({ "run": self.run, "spec": spec }), more))["task"]["id"]).into()
    }

    fn mark(&self, task: &str, status: &str) {
        self.call("taskUpdate", json!({ "task": task, "status": status }));
    }

    fn show(&self) -> Value {
        self.call("runShow", json!({ "run": self.run }))
    }

    fn statuses(&self) -> Vec<String> {
        let tasks = self.call("taskList", json!({ "run": self.run }));
        each(&tasks["tasks"], "status").into_iter().map(str::to_owned).collect()
    }

    fn dispatch_of(&self, task: &str) -> Value {
        self.call("dispatchShow", json!({ "task": task }))["dispatch"].take()
    }

    #[track_caller]
    fn start_worker(&self, task: &str, more: Value) -> Value {
        self.call("workerStart", merged(json!({ "task": task, "agent": "scripted" }), more))
    }

    /// Starts a worker for a new task, and gives the task and the worker's session.
    #[track_caller]
    fn worker(&self, spec: &str, task: Value) -> (String, String) {
        let task = self.task(spec, task);
        let receipt = self.start_worker(&task, json!({}));
        assert_eq!(receipt["state"], "ready", "{receipt}");
        (task, text(&receipt["sessionKey"]).into())
    }

    fn schedule(&self, more: Value) {
        self.call("runStart", merged(json!({ "run": self.run, "agent": "scripted" }), more));
    }

    /// Asks again after each event until there is an answer.
    #[track_caller]
    fn until<T>(&self, find: impl Fn(&Value) -> Option<T>) -> T {
        loop {
            let shown = self.show();
            if let Some(found) = find(&shown) {
                return found;
            }
            self.engine.wait_past(&shown["seq"]);
        }
    }

    #[track_caller]
    fn until_run_is(&self, status: &str) -> Value {
        self.until(|shown| (shown["run"]["status"] == status).then(|| shown.clone()))
    }

    /// Until the task's latest dispatch has `value` as its state or its status.
    #[track_caller]
    fn until_attempt_is(&self, task: &str, value: &str) -> Value {
        self.until(|shown| {
            let latest = list(&shown["dispatches"]).iter().rfind(|dispatch| dispatch["task"] == task)?;
            (latest["state"] == value || latest["status"] == value).then(|| latest.clone())
        })
    }

    /// Until the session has been sent `count` messages and has ended its turn. It gives them.
    #[track_caller]
    fn until_told(&self, key: &str, count: usize) -> Vec<String> {
        self.until(|_| {
            Some(self.told(key)).filter(|told| told.len() >= count && self.engine.session(key)["status"] == "idle")
        })
    }

    fn told(&self, key: &str) -> Vec<String> {
        let messages = self.engine.history(key).into_iter().filter(|item| item["kind"] == "user");
        messages.map(|item| text(&item["text"]).to_owned()).collect()
    }

    fn files_on_branch(&self) -> String {
        self.sandbox.sh(&self.repository, &format!("git ls-tree -r --name-only {} | xargs", self.branch))
    }

    /// No tab, session, live worktree or agent process.
    #[track_caller]
    fn until_no_worker_is_left(&self) {
        let is_empty = |method, field: &str| {
            list(&self.engine.call(method, json!({}))[field]).iter().all(|each| each["removedAt"].is_i64())
        };
        self.until(|_| {
            (is_empty("sessions.list", "sessions") && is_empty("worktrees.list", "worktrees")).then_some(())
        });
        assert!(is_empty("tabs.list", "tabs"));
        coppice_testkit::eventually("no agent is left", || {
            !self.sandbox.agent_pids().into_iter().any(coppice_testkit::is_alive)
        });
    }
}
