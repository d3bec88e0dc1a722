//! Teams through the engine's socket and the command line, with real git and agent processes.

mod bounds;
mod cli;
mod crashes;
mod definitions;
mod mail;
mod members;
mod state;
mod tasks;

use std::path::PathBuf;

use coppice_testkit::{Engine, Sandbox, Value, json, list, text, write};

const IDLE: &str = "@@say Nothing to do";
const BUSY: &str = "@@say Working\n@@hold never";
const REPORT: &str = r#"@@mcp worker_done {"summary":"All done"}"#;
const CLAIM: &str = "@@mcp task_claim";

/// The team `crew`, whose first member leads. Each member is an agent of its name that follows its file of replies.
struct Crew {
    engine: Engine,
    id: String,
    run: String,
    repository: PathBuf,
    sandbox: Sandbox,
}

fn sandbox(settings: &str, members: &[(&str, &[&str])]) -> Sandbox {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_coppice"));
    let (mut agents, mut definition) = (String::new(), String::new());
    for (name, replies) in members {
        script(&sandbox, name, replies);
        let steers = if name.starts_with("steer") { "--steer" } else { "--no-steer" };
        agents += &sandbox.scripted_agent(name, &["--replies", name, steers]);
        definition += &format!("[[members]]\nname = '{name}'\nagent = '{name}'\nprompt = 'Be {name}.'\n");
    }
    sandbox.configure(&format!("[teams]\n{settings}\n{agents}"));
    write(sandbox.home.join("teams/crew.toml"), definition);
    sandbox
}

fn script(sandbox: &Sandbox, agent: &str, replies: &[&str]) {
    write(sandbox.agent_home.join(agent), replies.join("\n\n"));
}

fn sends(to: &str, text: &str) -> String {
    format!("@@mcp send {}", json!({ "to": to, "text": text }))
}

fn member<'a>(team: &'a Value, name: &str) -> &'a Value {
    list(&team["members"]).iter().find(|member| member["name"] == name).unwrap()
}

#[track_caller]
fn assert_mentions(value: impl Into<Value>, words: &str) {
    let value = value.into();
    let whole = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    assert!(whole.contains(words), "{words:?} is not in {whole}");
}

impl Crew {
    /// Until it is active, and nothing more happens.
    fn at_rest(settings: &str, members: &[(&str, &[&str])]) -> Self {
        let crew = Self::create(sandbox(settings, members));
        crew.until_quiet();
        crew
    }

    fn create(sandbox: Sandbox) -> Self {
        let (repository, engine) = (sandbox.repository("shop", &[]), sandbox.start());
        Self { engine, id: String::new(), run: String::new(), repository, sandbox }.another(json!({}))
    }

    fn params(&self, mut more: Value) -> Value {
        for (name, usual) in
            [("name", json!("crew")), ("cwd", json!(self.repository)), ("objective", json!("Mend the cart"))]
        {
            more.as_object_mut().unwrap().entry(name).or_insert(usual);
        }
        more
    }

    /// Turns to a new team in the same project.
    fn another(self, more: Value) -> Self {
        let team = self.engine.call("teams.create", self.params(more));
        Self { id: text(&team["teamRunId"]).into(), run: text(&team["run"]).into(), ..self }
    }

    fn relaunch(self, end: fn(Engine), fail_point: Option<&str>) -> Self {
        end(self.engine);
        let engine = fail_point.map_or_else(|| self.sandbox.start(), |point| self.sandbox.start_failing_at(point));
        Self { engine, ..self }
    }

    #[track_caller]
    fn tell(&self, method: &str) -> Value {
        self.engine.call(&format!("teams.{method}"), json!({ "teamRunId": self.id }))
    }

    #[track_caller]
    fn refusal(&self, method: &str) -> Value {
        self.engine.refusal(&format!("teams.{method}"), json!({ "teamRunId": self.id }))["code"].take()
    }

    /// Asks again after each event until `holds`, and gives the team.
    #[track_caller]
    fn until(&self, holds: impl Fn(&Value) -> bool) -> Value {
        loop {
            let seq = self.engine.call("orchestration.runList", json!({}))["seq"].take();
            let team = self.tell("get");
            if holds(&team) {
                return team;
            }
            self.engine.wait_past(&seq);
        }
    }

    #[track_caller]
    fn until_it_is(&self, status: &str) -> Value {
        self.until(|team| team["status"] == status)
    }

    #[track_caller]
    fn until_member_is(&self, name: &str, status: &str) -> Value {
        member(&self.until(|team| member(team, name)["status"] == status), name).clone()
    }

    #[track_caller]
    fn until_quiet(&self) -> Value {
        self.until(|team| team["needsUser"] == true)
    }

    #[track_caller]
    fn until_told(&self, name: &str, words: &str) -> String {
        let found = || self.told(name).into_iter().find(|message| message.contains(words));
        self.until(|_| found().is_some());
        found().unwrap()
    }

    #[track_caller]
    fn until_said(&self, name: &str, words: &str) {
        let key = self.key(name);
        let said = |item: &Value| {
            item["kind"] == "assistant" && item["text"].as_str().is_some_and(|text| text.contains(words))
        };
        self.until(|_| self.engine.history(&key).iter().any(said));
    }

    fn key(&self, name: &str) -> String {
        text(&member(&self.until(|team| member(team, name)["sessionKey"].is_string()), name)["sessionKey"]).into()
    }

    fn told(&self, name: &str) -> Vec<String> {
        let messages = self.engine.history(&self.key(name)).into_iter().filter(|item| item["kind"] == "user");
        messages.map(|item| text(&item["text"]).to_owned()).collect()
    }

    /// As the user. Gives the mail's id.
    #[track_caller]
    fn send(&self, to: &str, text: &str) -> Value {
        self.engine.call("orchestration.send", json!({ "to": to, "text": text }))["id"].take()
    }

    #[track_caller]
    fn task(&self, spec: &str, mut more: Value) -> Value {
        (more["run"], more["spec"]) = (json!(self.run), json!(spec));
        self.engine.call("orchestration.taskCreate", more)["task"]["id"].take()
    }

    fn show_run(&self) -> Value {
        self.engine.call("orchestration.runShow", json!({ "run": self.run }))
    }

    fn count(&self, method: &str, field: &str) -> usize {
        list(&self.engine.call(method, json!({}))[field]).len()
    }

    #[track_caller]
    fn until_no_agent_runs(&self) {
        coppice_testkit::eventually("no agent is left", || {
            !self.sandbox.agent_pids().into_iter().any(coppice_testkit::is_alive)
        });
    }
}
