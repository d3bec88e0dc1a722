use coppice_testkit::json;

use crate::*;

#[test]
fn after_a_relaunch_the_agent_remembers_and_its_replay_doubles_nothing() {
    let (sandbox, key, engine) = session();
    engine.ask(&key, "Remember kiwi\n@@think hm\n@@exec true\n@@say noted");
    let before = engine.history(&key);
    engine.quit();

    let engine = sandbox.start();
    assert_eq!(engine.ask(&key, "@@find kiwi"), ["found"]);
    let after = engine.history(&key);
    assert_eq!((&after[..before.len()], after.len()), (&before[..], before.len() + 2));
}

#[test]
fn a_forgotten_conversation_starts_again_from_a_summary() {
    let (sandbox, key, engine) = session();
    engine.ask(&key, "Remember kiwi\n@@say mango\n@@usage 1 1 0.5");
    engine.call("sessions.stop", json!({ "key": key }));
    sandbox.open_gate("forget");

    assert_eq!(engine.ask(&key, "@@find kiwi\n@@find mango\n@@usage 1 1 0.25"), ["found", "found"]);
    assert_eq!(items(&engine, &key, "notice")[0]["notice"]["title"], "New conversation");
    assert_eq!(texts(&engine, &key, "user").len(), 2);
    assert!(!texts(&engine, &key, "user")[1].contains("mango\n>"));
    assert_eq!(engine.session(&key)["usage"]["costUsd"], 0.75);

    engine.call("sessions.stop", json!({ "key": key }));
    std::fs::remove_file(sandbox.agent_home.join("forget")).unwrap();
    assert_eq!(engine.ask(&key, "@@find kiwi"), ["found"]);
    assert_eq!(items(&engine, &key, "notice").len(), 1);
}

#[test]
fn the_summary_of_a_long_conversation_keeps_the_task_and_the_end() {
    let (sandbox, key, engine) = session();
    engine.ask(&key, "Remember kiwi");
    for filler in ["middle"].into_iter().chain(["filler"; 10]) {
        engine.ask(&key, &filler.repeat(1000));
    }
    engine.ask(&key, "Remember mango");
    engine.call("sessions.stop", json!({ "key": key }));
    sandbox.open_gate("forget");
    assert_eq!(engine.ask(&key, "@@find kiwi\n@@find middle\n@@find mango"), ["found", "missing", "found"]);
}

#[test]
fn a_failed_resume_keeps_the_tab_and_can_be_continued() {
    let (sandbox, key, engine) = session();
    engine.ask(&key, "Remember kiwi");
    engine.call("sessions.stop", json!({ "key": key }));
    sandbox.open_gate("fail-handshake");
    assert_eq!(engine.wait_for_turn(&engine.send(&key, "Remember mango")), "error");
    assert_eq!(tabs(&engine), [&*key]);
    assert_eq!(engine.session(&key)["status"], "failed");

    std::fs::remove_file(sandbox.agent_home.join("fail-handshake")).unwrap();
    let continued = engine.call("chat.continue", json!({ "sessionKey": key }));
    assert_eq!(engine.wait_for_turn(text(&continued["runId"])), "ok");
    assert_eq!(engine.ask(&key, "@@find kiwi\n@@find mango"), ["found", "found"]);
}

#[test]
fn an_agent_that_has_been_signed_out_offers_the_command_to_sign_in() {
    let (sandbox, repository, engine) = project();
    sandbox.configure(&sandbox.scripted_agent("opencode", &[]));
    let key = engine.create_session(&repository, json!({ "agentId": "opencode" }));
    assert_eq!(engine.wait_for_turn(&engine.send(&key, "@@fail 401 Unauthorized")), "error");
    let action = &engine.history(&key).pop().unwrap()["notice"]["action"];
    assert_eq!(*action, json!({ "type": "command", "command": "opencode auth login" }));
    assert_ne!(engine.ask(&key, "@@pid"), [sandbox.agent_pids()[0].to_string()]);
}
