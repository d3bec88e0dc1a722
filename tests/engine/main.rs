//! The engine through its socket, with real git, SQLite and agent processes.

mod agents;
mod approvals;
mod crashes;
mod deleting;
mod permissions;
mod processes;
mod queue;
mod resuming;
mod settings;
mod starting;
mod tabs;
mod transcript;
mod turns;
mod wire;

use std::path::PathBuf;

use coppice_testkit::{Client, Engine, Sandbox, Value, each, json, list, text};

fn sandbox() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_coppice"))
}

/// A running engine and a repository. The engine comes last, so that a pattern drops it first.
fn project() -> (Sandbox, PathBuf, Engine) {
    let sandbox = sandbox();
    let (repository, engine) = (sandbox.repository("project", &[]), sandbox.start());
    (sandbox, repository, engine)
}

/// Like [`project`], with the key of one idle session in place of the repository.
fn session() -> (Sandbox, String, Engine) {
    let (sandbox, repository, engine) = project();
    (sandbox, engine.create_session(&repository, json!({})), engine)
}

/// Sends a message, and waits until the agent has accepted it.
fn begin_turn(engine: &Client, key: &str, message: &str) -> String {
    let run_id = engine.send(key, message);
    engine.event("turn.started", |data| data["runId"] == run_id);
    run_id
}

fn tabs(engine: &Client) -> Vec<String> {
    each(&engine.call("tabs.list", json!({}))["tabs"], "sessionKey").into_iter().map(str::to_owned).collect()
}

fn queue(engine: &Client, key: &str) -> Vec<String> {
    let state = engine.call("chat.state", json!({ "sessionKey": key }));
    each(&state["queue"], "message").into_iter().map(str::to_owned).collect()
}

fn drafts(engine: &Client) -> Vec<Value> {
    list(&engine.call("drafts.list", json!({}))["drafts"]).to_vec()
}

fn items(engine: &Client, key: &str, kind: &str) -> Vec<Value> {
    engine.history(key).into_iter().filter(|item| item["kind"] == kind).collect()
}

fn texts(engine: &Client, key: &str, kind: &str) -> Vec<String> {
    items(engine, key, kind).iter().map(|item| text(&item["text"]).to_owned()).collect()
}

fn folder_of(engine: &Client, key: &str) -> PathBuf {
    text(&engine.session(key)["spawnedCwd"]).into()
}

#[track_caller]
fn assert_mentions(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{words:?} is not in {value:#}");
}
