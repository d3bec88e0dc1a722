use coppice_testkit::json;

use crate::*;

#[test]
fn the_list_says_which_agents_can_start_and_starts_none() {
    let sandbox = sandbox();
    sandbox.configure("[agents.codex]\ncommand = ['no-such-codex']");
    let agents = sandbox.start().call("agents.list", json!({}))["agents"].take();
    assert_eq!(each(&agents, "id"), ["claude", "codex", "opencode", "gemini", "scripted"]);
    let codex = json!({ "id": "codex", "name": "Codex", "available": false, "problem": "no-such-codex was not found.", "models": [] });
    assert_eq!(agents[1], codex);
    assert_eq!(agents[4]["available"], true);
    assert!(sandbox.agent_pids().is_empty());
}

#[test]
fn an_agent_s_models_are_remembered_for_the_next_session() {
    let (sandbox, _key, engine) = session();
    engine.quit();
    let agents = sandbox.start().call("agents.list", json!({ "versions": false }));
    assert_eq!(each(&agents["agents"][4]["models"], "id"), ["small", "large"]);
}

#[test]
fn an_agent_with_no_package_cannot_be_installed() {
    let sandbox = sandbox();
    assert_eq!(sandbox.start().refusal("agents.install", json!({ "id": "scripted" }))["code"], "install_failed");
}
