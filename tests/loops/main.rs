//! Loops through the engine's socket and the command line, with real git and agent processes.

mod bounds;
mod claims;
mod cli;
mod crashes;
mod dispatching;
mod history;
mod resetting;
mod steering;
mod verifying;

use std::path::PathBuf;

use coppice_testkit::{Engine, Sandbox, Value, json, list, text, write};

const DONE: &str = r"@@say Finished.\n<promise>DONE</promise>";
const VERIFIED: &str = r"@@say Looks right.\n<promise>VERIFIED</promise>";
/// A turn that changes a file, and claims nothing.
const WORK: &str = "@@exec echo more >> work.txt\n@@say Getting there";
const BUSY: &str = "@@say Working\n@@hold never";

/// A session of the agent `worker`. It and `judge` follow their files of replies, whatever they are sent.
struct Desk {
    engine: Engine,
    key: String,
    cwd: PathBuf,
    repository: PathBuf,
    sandbox: Sandbox,
}

fn sandbox(replies: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_coppice"));
    settle_for(&sandbox, 0);
    script(&sandbox, "worker", replies);
    script(&sandbox, "judge", &[VERIFIED]);
    sandbox
}

fn settle_for(sandbox: &Sandbox, millis: u32) {
    let agents = ["worker", "judge"].map(|id| sandbox.scripted_agent(id, &["--replies", id]));
    sandbox.configure(&format!("[loops]\nsettle_ms = {millis}\n{}", agents.concat()));
}

fn script(sandbox: &Sandbox, agent: &str, replies: &[&str]) {
    write(sandbox.agent_home.join(agent), replies.join("\n\n"));
}

#[track_caller]
fn assert_mentions(value: impl Into<Value>, words: &str) {
    let value = value.into();
    let whole = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    assert!(whole.contains(words), "{words:?} is not in {whole}");
}

impl Desk {
    fn new(replies: &[&str]) -> Self {
        Self::within(sandbox(replies), &[])
    }

    fn within(sandbox: Sandbox, files: &[(&str, &str)]) -> Self {
        let (repository, engine) = (sandbox.repository("shop", files), sandbox.start());
        let key = engine.create_session(&repository, json!({ "agentId": "worker" }));
        let cwd = text(&engine.session(&key)["spawnedCwd"]).into();
        Self { engine, key, cwd, repository, sandbox }
    }

    fn relaunch(self, end: fn(Engine), fail_point: Option<&str>) -> Self {
        end(self.engine);
        let engine = fail_point.map_or_else(|| self.sandbox.start(), |point| self.sandbox.start_failing_at(point));
        Self { engine, ..self }
    }

    fn params(&self, mut more: Value) -> Value {
        for (name, usual) in [("sessionKey", self.key.as_str()), ("prompt", "Mend the cart")] {
            more.as_object_mut().unwrap().entry(name).or_insert(json!(usual));
        }
        more
    }

    /// Gives the loop's id.
    #[track_caller]
    fn start(&self, more: Value) -> String {
        text(&self.engine.call("loops.start", self.params(more))["loop"]["id"]).to_owned()
    }

    /// Runs a loop until it stops, and gives its record.
    #[track_caller]
    fn run(&self, more: Value) -> Value {
        self.until_stopped(&self.start(more))
    }

    #[track_caller]
    fn tell(&self, method: &str, id: impl Into<Value>) -> Value {
        self.engine.call(&format!("loops.{method}"), json!({ "id": id.into() }))["loop"].take()
    }

    /// Asks `loops.show` again after each event until `holds`.
    #[track_caller]
    fn until(&self, id: &str, holds: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut shown = self.engine.call("loops.show", json!({ "id": id }));
            if holds(&shown) {
                return shown["loop"].take();
            }
            self.engine.wait_past(&shown["seq"]);
        }
    }

    #[track_caller]
    fn until_stopped(&self, id: &str) -> Value {
        self.until(id, |shown| !matches!(text(&shown["loop"]["status"]), "running" | "verifying"))
    }

    #[track_caller]
    fn until_said(&self, words: &str) -> String {
        let said = |data: &Value| data["item"]["text"].as_str().is_some_and(|text| text.starts_with(words));
        text(&self.engine.event("item.changed", said)["sessionKey"]).to_owned()
    }

    fn live_loop(&self) -> Value {
        self.engine.call("loops.get", json!({ "sessionKey": self.key }))["loop"].take()
    }

    fn outcomes(&self, id: impl Into<Value>) -> Vec<String> {
        let shown = self.engine.call("loops.show", json!({ "id": id.into() }));
        list(&shown["iterations"]).iter().map(|one| one["outcome"].as_str().unwrap_or("open").to_owned()).collect()
    }

    fn iteration(&self, id: impl Into<Value>, number: u32) -> Value {
        self.engine.call("loops.iteration", json!({ "id": id.into(), "number": number }))
    }

    fn told(&self, key: &str) -> Vec<String> {
        let messages = self.engine.history(key).into_iter().filter(|item| item["kind"] == "user");
        messages.map(|item| text(&item["text"]).to_owned()).collect()
    }

    /// The messages of the notices with this title.
    fn notices(&self, title: &str) -> Vec<String> {
        let notices = self.engine.call("notices.list", json!({}));
        let titled = list(&notices["notices"]).iter().filter(|notice| notice["title"] == title);
        titled.map(|notice| text(&notice["message"]).to_owned()).collect()
    }

    /// Until the loop's children and folder are gone, and its tab is the only one.
    #[track_caller]
    fn until_cleared_up(&self) {
        coppice_testkit::eventually("the loop is cleared up after", || {
            let folders = self.sandbox.home.join("loops").read_dir().into_iter().flatten();
            list(&self.engine.call("sessions.list", json!({}))["sessions"]).len() == 1 && folders.count() == 0
        });
        assert_eq!(self.engine.call("tabs.list", json!({}))["tabs"], json!([{ "sessionKey": self.key }]));
    }
}
