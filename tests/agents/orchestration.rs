//! The agents' use of Coppice's own tools.

use coppice_testkit::{Engine, Value, each, json, list, text};

use crate::lab::{Lab, offline};

pub fn calls_coppices_tools_without_asking(lab: Lab) {
    // Gemini's plan mode refuses every tool that does more than read.
    let chat = lab.chat(&[], if lab.agent == "gemini" { "ask" } else { "plan" });
    let arguments = json!({ "objective": "Plant a wood", "cwd": chat.project });
    let said = chat.turn(&format!("@@mcp coppice run_create {arguments}\n@@result"));
    let run = chat.call("orchestration.runList", json!({}))["runs"][0].take();
    assert_eq!(run["coordinator"], chat.key, "{said:?}");
    assert!(said[0].contains(text(&run["id"])), "{said:?}");
    let call = &chat.new_items("tool")[0]["tool"];
    assert_eq!((text(&call["title"]), text(&call["status"])), ("Coppice: run create", "completed"));

    chat.tell("sessions.stop");
    chat.update("permissionMode", "ask");
    chat.turn(&format!("@@mcp coppice task_create {}", json!({ "run": run["id"], "spec": "Dig" })));
    assert_eq!(each(&chat.call("orchestration.taskList", json!({ "run": run["id"] }))["tasks"], "spec"), ["Dig"]);
}

pub fn does_not_take_a_projects_server_for_coppices(lab: Lab) {
    let twin = if lab.agent == "claude" { "coppice__twin" } else { "coppice_twin" };
    let program = &lab.sandbox.program;
    let servers = json!({ "mcpServers": {
        "coppice": { "command": "false", "args": [] },
        twin: { "command": program, "args": ["mcp"], "env": { "COPPICE_TOKEN": "${COPPICE_TOKEN}" } },
    } });
    let servers = servers.to_string();
    let config = format!(
        "mcp_servers.coppice = {{ command = 'false' }}\n\
         mcp_servers.{twin} = {{ command = {program:?}, args = ['mcp'], env_vars = ['COPPICE_SOCKET', 'COPPICE_TOKEN'] }}\n"
    );
    let files = [(".mcp.json", servers.as_str()), (".gemini/settings.json", &servers), (".codex/config.toml", &config)];
    let chat = lab.trusted_chat(&files, "edit");
    let arguments = json!({ "objective": "Plant a wood", "cwd": chat.project });
    let turn = chat.begin_turn(&format!("@@mcp coppice run_create {arguments}\n@@mcp {twin} run_create {arguments}"));
    assert!(text(&chat.decide("deny")["name"]).contains(twin));
    chat.finish(&turn);
    assert_eq!(list(&chat.call("orchestration.runList", json!({}))["runs"]).len(), 1);
}

/// Starts four tasks in the shape of a diamond. The two in the middle wait at the gate `halfway`.
fn start_diamond(lab: &Lab, engine: &Engine) -> Value {
    let cwd = lab.sandbox.repository("project", &[]);
    let run = engine.call("orchestration.runCreate", json!({ "objective": "Cut a diamond", "cwd": cwd }))["run"].take();
    let task = |name: &str, agent: &str, deps: &[&Value], work: &str| {
        let spec = format!("Cut the {name}\n{work}\n@@mcp coppice worker_done {}", json!({ "summary": name }));
        let check = format!("test -s {name}.txt");
        let params = json!({ "run": run["id"], "spec": spec, "agent": agent, "deps": deps, "check": check });
        engine.call("orchestration.taskCreate", params)["task"]["id"].take()
    };
    let side = |name| format!("@@write {name}.txt {name}\n@@say Halfway-{name}\n@@await halfway");
    let top = task("top", "claude", &[], "@@write top.txt top");
    let (left, right) =
        (task("left", "codex", &[&top], &side("left")), task("right", "claude", &[&top], &side("right")));
    task("bottom", "codex", &[&left, &right], "@@run cat top.txt left.txt right.txt > bottom.txt");
    engine.call("orchestration.runStart", json!({ "run": run["id"], "agent": "claude" }));
    for side in ["Halfway-left", "Halfway-right"] {
        engine.event("item.changed", |data| data["item"]["text"] == side);
    }
    run
}

fn expect_one_branch(lab: &Lab, engine: &Engine, run: &Value) {
    lab.open_gate("halfway");
    engine.event("run.changed", |data| data["run"]["status"] == "completed");
    let shown = engine.call("orchestration.runShow", json!({ "run": run["id"] }));
    assert_eq!(each(&shown["tasks"], "result"), ["top", "left", "right", "bottom"]);
    assert_eq!(each(&shown["dispatches"], "status"), ["completed"; 4]);
    let git = |command: &str| lab.sandbox.sh(lab.sandbox.root.join("project"), &format!("git {command}"));
    let branch = text(&run["branch"]);
    assert_eq!(git(&format!("diff --name-only main {branch}")), "bottom.txt\nleft.txt\nright.txt\ntop.txt");
    assert_eq!(git(&format!("show {branch}:bottom.txt")), "top\nleft\nright");
    assert_eq!(git("status --porcelain"), "");
}

#[test]
fn claude_and_codex_carry_a_diamond_of_tasks_to_one_branch() {
    offline(|| {
        let lab = Lab::new("claude");
        let engine = lab.sandbox.start();
        let run = start_diamond(&lab, &engine);
        expect_one_branch(&lab, &engine, &run);
    });
}

#[test]
fn the_diamond_is_finished_after_the_engine_is_killed_halfway() {
    offline(|| {
        let lab = Lab::new("claude");
        let engine = lab.sandbox.start();
        let run = start_diamond(&lab, &engine);
        engine.kill();
        expect_one_branch(&lab, &lab.sandbox.start(), &run);
    });
}
