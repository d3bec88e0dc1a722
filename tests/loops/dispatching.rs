//! Dispatch first, then commit.

use coppice_testkit::{Value, json, text};

use crate::{DONE, Desk, WORK, assert_mentions, script, settle_for};

const REJECT: &str = "@@reject no capacity";

#[track_caller]
fn assert_failed_at_first_iteration(desk: &Desk, more: Value, words: &str) {
    let ended = desk.run(more);
    assert_eq!((&ended["status"], &ended["iteration"]), (&json!("failed"), &json!(1)), "{ended}");
    assert_eq!(desk.live_loop(), Value::Null);
    assert_eq!(desk.notices("Ralph Loop"), [""; 0]);
    let failures = desk.notices("Ralph Loop Failed");
    assert_eq!(failures.len(), 1);
    assert_mentions(failures, words);
    desk.until_cleared_up();
}

#[test]
fn the_prompt_is_rejected() {
    assert_failed_at_first_iteration(&Desk::new(&[REJECT]), json!({}), "dispatch_rejected");
}

#[test]
fn the_continuation_after_an_idle_turn_is_rejected() {
    let desk = Desk::new(&[WORK, REJECT]);
    assert_failed_at_first_iteration(&desk, json!({}), "dispatch_rejected");
    assert_mentions(desk.notices("Ralph Loop Failed"), "no capacity");
    assert_eq!(desk.told(&desk.key).len(), 2);
}

#[test]
fn the_retry_after_an_errored_turn_is_rejected() {
    let desk = Desk::new(&["@@fail overloaded", REJECT]);
    assert_failed_at_first_iteration(&desk, json!({}), "dispatch_rejected");
    assert_mentions(desk.told(&desk.key).remove(1), "> overloaded");
}

#[test]
fn the_continuation_after_a_failed_verification_is_rejected() {
    for verification in [json!({ "check": "false" }), json!({ "verifier": "judge" })] {
        let desk = Desk::new(&[DONE, REJECT]);
        script(&desk.sandbox, "judge", &["@@say No"]);
        assert_failed_at_first_iteration(&desk, verification, "Verification continuation rejected");
    }
}

#[test]
fn a_fresh_session_that_returns_an_error_is_tried_once() {
    let desk = Desk::new(&[WORK]);
    desk.sandbox.open_gate("fail-handshake");
    assert_failed_at_first_iteration(&desk, json!({ "strategy": "reset" }), "session_creation_rejected");
    assert_eq!(desk.sandbox.agent_pids().len(), 2);
    assert!(!coppice_testkit::is_alive(desk.sandbox.agent_pids()[1]));
    let sent = desk.engine.events().into_iter().filter(|event| event["data"]["item"]["kind"] == "user");
    assert_eq!(sent.count(), 1);
    assert_eq!(desk.engine.call("engine.snapshot", json!({}))["drafts"], json!([]));
}

#[test]
fn a_fresh_session_cannot_be_made_at_all() {
    let desk = Desk::new(&[WORK]);
    desk.sandbox.configure("");
    assert_failed_at_first_iteration(&desk, json!({ "strategy": "reset" }), "session_creation_rejected");
    assert_eq!((desk.sandbox.agent_pids().len(), desk.told(&desk.key).len()), (1, 1));
}

/// Gives the loop and its new session.
fn rebind_in_the_settle_window(desk: &Desk) -> (String, String) {
    settle_for(&desk.sandbox, 600_000);
    let other = desk.engine.create_session(&desk.repository, json!({ "agentId": "worker" }));
    let id = desk.start(json!({}));
    desk.until(&id, |shown| shown["iterations"][0]["outcome"] == "unfinished");
    let moved = desk.engine.call("loops.rebind", json!({ "id": id, "sessionKey": other }))["loop"].take();
    settle_for(&desk.sandbox, 0);
    assert_eq!((text(&moved["sessionKey"]), &moved["iteration"]), (other.as_str(), &json!(1)));
    assert_eq!(desk.engine.call("loops.get", json!({ "sessionKey": other }))["loop"], moved);
    assert_eq!(desk.live_loop(), Value::Null);
    (id, other)
}

#[test]
fn a_rebound_loop_sends_nothing_until_its_new_session_ends_a_turn() {
    let desk = Desk::new(&[WORK, "@@say Hello", "@@say Hello", "@@write new.txt x", DONE]);
    let (id, other) = rebind_in_the_settle_window(&desk);
    desk.engine.ask(&desk.key, "To the old one");
    assert_eq!(desk.told(&other), [""; 0]);
    desk.engine.send(&other, "To the new one");
    assert_eq!(desk.until_stopped(&id)["iteration"], 3);
    assert_eq!(desk.told(&desk.key).len(), 2);
    assert_mentions(desk.told(&other).remove(1), "> Mend the cart");
    assert_eq!(coppice_testkit::each(&desk.iteration(id, 2)["findings"]["diffs"], "path"), ["new.txt"]);
}

#[test]
fn a_rebound_loop_goes_on_at_a_resume() {
    let desk = Desk::new(&[WORK, DONE]);
    let (id, other) = rebind_in_the_settle_window(&desk);
    desk.tell("resume", id.as_str());
    let ended = desk.until_stopped(&id);
    assert_eq!((&ended["status"], &ended["iteration"]), (&json!("completed"), &json!(2)));
    assert_eq!((desk.told(&desk.key).len(), desk.told(&other).len()), (1, 1));
}

#[test]
fn the_message_is_sent_but_the_count_cannot_be_stored() {
    for (first, more) in [(WORK, json!({})), (DONE, json!({ "check": "false" }))] {
        let desk = Desk::new(&[first, WORK]);
        let full = "CREATE TRIGGER full BEFORE INSERT ON loop_iterations WHEN NEW.number = 2
                    BEGIN SELECT RAISE(ABORT, 'disk full'); END";
        rusqlite::Connection::open(desk.sandbox.home.join("coppice.db")).unwrap().execute(full, []).unwrap();
        assert_failed_at_first_iteration(&desk, more, "iteration commit failed");
        assert_eq!(desk.told(&desk.key).len(), 2);
    }
}

#[test]
fn the_count_waits_for_the_agent_to_accept() {
    let desk = Desk::new(&[WORK, &format!("@@hold go\n{DONE}")]);
    let id = desk.start(json!({}));
    desk.until_said("[Loop: iteration 2");
    assert_eq!((&desk.live_loop()["iteration"], desk.notices("Ralph Loop").len()), (&json!(1), 0));
    desk.sandbox.open_gate("go");
    assert_eq!(desk.until_stopped(&id)["iteration"], 2);
}
