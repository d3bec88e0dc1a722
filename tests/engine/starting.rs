use coppice_testkit::{is_alive, json};

use crate::*;

/// Starts `agent` so that it fails, checks all that every failed start promises, and gives the error.
fn fail_to_start(settings: impl Fn(&Sandbox) -> String, agent: &str, prompt: &str) -> Value {
    let sandbox = sandbox();
    sandbox.configure(&settings(&sandbox));
    let (repository, engine) = (sandbox.repository("project", &[]), sandbox.start());

    let error = engine.refusal("sessions.create", json!({ "agentId": agent, "cwd": repository, "message": prompt }));
    assert_eq!(error["code"], "start_failed");
    assert!(!list(&error["data"]["nextSteps"]).is_empty());
    let events = json!(engine.events());
    let mut of_tab = each(&events, "event");
    of_tab.retain(|name| name.starts_with("tab.") || *name == "session.closed");
    assert_eq!(of_tab, ["tab.published", "session.closed", "tab.hidden", "tab.retired"]);
    assert!(!sandbox.agent_pids().into_iter().any(is_alive));
    assert_eq!(
        sandbox.sh(&repository, "git worktree list | wc -l; git branch --format='%(refname:short)'").trim(),
        "1\nmain"
    );

    engine.kill();
    let engine = sandbox.start();
    assert!(tabs(&engine).is_empty());
    assert_eq!(engine.call("sessions.list", json!({})), json!({ "sessions": [] }));
    let [draft] = &drafts(&engine)[..] else { panic!("not one draft") };
    assert_eq!((&draft["id"], text(&draft["text"])), (&error["data"]["draftId"], prompt));
    assert_eq!(draft["failedStart"]["problem"]["message"], error["message"]);
    error
}

#[test]
fn a_missing_program_fails_the_start() {
    let settings = |_: &Sandbox| "[agents.gone]\nprotocol = 'acp'\ncommand = ['no-such-agent']".to_owned();
    let error = fail_to_start(settings, "gone", "Fix it");
    assert_eq!(error["data"]["stage"], "terminal_create");
    assert_mentions(&error["message"], "no-such-agent was not found");
}

#[test]
fn a_failed_handshake_fails_the_start() {
    let error = fail_to_start(|sandbox| sandbox.scripted_agent("broken", &["--fail-handshake"]), "broken", "Fix it");
    assert_eq!(error["data"]["stage"], "agent_readiness");
    assert_mentions(&error["message"], "scripted handshake failure");
}

#[test]
fn a_rejected_first_message_fails_the_start() {
    let error = fail_to_start(|_| String::new(), "scripted", "Fix it\n@@reject no thanks");
    assert_eq!(error["data"]["stage"], "dispatch_input");
    assert_mentions(&error["message"], "no thanks");
}

#[test]
fn an_agent_that_dies_before_accepting_fails_the_start() {
    assert_mentions(&fail_to_start(|_| String::new(), "scripted", "@@crash")["message"], "scripted crash");
}

#[test]
fn a_signed_out_agent_fails_the_start_with_the_command_to_sign_in() {
    let error = fail_to_start(|sandbox| sandbox.scripted_agent("opencode", &["--signed-out"]), "opencode", "Fix it");
    assert_mentions(&error["data"]["nextSteps"], "opencode auth login");
}

#[test]
fn a_request_that_cannot_start_anything_makes_no_tab() {
    let (sandbox, repository, engine) = project();
    for (params, code) in [
        (json!({ "agentId": "nobody", "cwd": repository }), "not_found"),
        (json!({ "agentId": "scripted", "cwd": sandbox.root.join("nowhere") }), "invalid_params"),
        (json!({ "agentId": "scripted", "cwd": "project" }), "invalid_params"),
        (json!({ "agentId": "scripted", "cwd": repository, "permisionMode": "plan" }), "invalid_params"),
        (json!({ "agentId": "scripted", "cwd": repository, "key": "new" }), "invalid_params"),
        (json!({ "agentId": "scripted", "cwd": repository, "parentKey": "nobody" }), "not_found"),
        (json!({ "agentId": "scripted", "cwd": repository, "images": ["img_0"] }), "not_found"),
        (json!({ "agentId": "scripted", "cwd": repository, "message": "x".repeat(5 << 20) }), "limit_exceeded"),
    ] {
        let error = engine.refusal("sessions.create", params);
        assert_eq!(error["code"], code, "{error}");
        assert!(!list(&error["data"]["nextSteps"]).is_empty());
    }
    assert_eq!(engine.events(), [] as [Value; 0]);
}

fn slow_start() -> (Sandbox, PathBuf, Engine) {
    let (sandbox, repository, engine) = project();
    sandbox.configure(&format!("idle_seconds = 1\n{}", sandbox.scripted_agent("slow", &["--hold-handshake", "gate"])));
    (sandbox, repository, engine)
}

fn starting_key(engine: &Client) -> String {
    let data = engine.event("session.changed", |data| data["session"]["activity"]["text"] == "Starting slow");
    text(&data["session"]["key"]).to_owned()
}

#[test]
fn a_slow_start_is_shown_and_keeps_what_is_sent_meanwhile() {
    let (sandbox, repository, engine) = slow_start();
    let creating =
        engine.begin("sessions.create", json!({ "agentId": "slow", "cwd": repository, "message": "@@say one" }));
    let key = starting_key(&engine);
    assert_eq!(engine.session(&key)["status"], "starting");
    let second = engine.call("chat.send", json!({ "sessionKey": key, "message": "@@say two" }));
    assert_eq!(second["status"], "queued");

    sandbox.open_gate("gate");
    assert_eq!(creating.result()["key"], key);
    assert_eq!(engine.wait_for_turn(text(&second["runId"])), "ok");
    assert_eq!(texts(&engine, &key, "assistant"), ["one", "two"]);
}

#[test]
fn stopping_or_deleting_a_start_gives_back_everything_that_was_typed() {
    for (method, field) in [("sessions.stop", "key"), ("sessions.delete", "key"), ("chat.abort", "sessionKey")] {
        let (sandbox, repository, engine) = slow_start();
        let creating =
            engine.begin("sessions.create", json!({ "agentId": "slow", "cwd": repository, "message": "one" }));
        let key = starting_key(&engine);
        engine.send(&key, "two");
        engine.call("drafts.set", json!({ "id": key, "text": "three" }));

        engine.call(method, json!({ field: key }));
        assert_eq!(creating.error()["code"], "start_failed");
        assert_eq!(each(&json!(drafts(&engine)), "text"), ["one\n\ntwo\n\nthree"]);
        engine.call("drafts.set", json!({ "id": key, "text": "three, saved late" }));
        assert_eq!(drafts(&engine)[1]["failedStart"], drafts(&engine)[0]["failedStart"]);
        assert!(tabs(&engine).is_empty());
        assert!(!sandbox.agent_pids().into_iter().any(is_alive));
    }
}

#[test]
fn quitting_during_a_start_keeps_the_prompt_and_no_tab() {
    let (sandbox, repository, engine) = slow_start();
    engine.begin("sessions.create", json!({ "agentId": "slow", "cwd": repository, "message": "Fix it" }));
    starting_key(&engine);
    engine.quit();

    let engine = sandbox.start();
    assert!(tabs(&engine).is_empty());
    assert_eq!(each(&json!(drafts(&engine)), "text"), ["Fix it"]);
}

#[test]
fn a_rate_limit_on_the_first_message_does_not_fail_the_start() {
    let (_sandbox, repository, engine) = project();
    let key = engine.create_session(&repository, json!({ "message": "@@limit 3600" }));
    let session = engine.session(&key);
    assert_eq!((text(&session["status"]), text(&session["activity"]["text"])), ("working", "Rate limited"));
    let wait = session["activity"]["until"].as_i64().unwrap() - session["createdAt"].as_i64().unwrap();
    assert!((3_590_000..3_700_000).contains(&wait), "{wait}");
}

#[test]
fn the_draft_goes_in_the_commit_that_stores_its_message() {
    let (_sandbox, repository, engine) = project();
    engine.call("drafts.set", json!({ "id": "new", "text": "Fix it" }));
    let key = engine.create_session(&repository, json!({ "message": "Fix it", "draftId": "new", "select": true }));
    assert!(drafts(&engine).is_empty());
    assert_eq!(texts(&engine, &key, "user"), ["Fix it"]);
    assert_eq!(engine.call("tabs.list", json!({}))["selected"], key);
}
