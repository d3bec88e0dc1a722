//! What the user does while a loop runs.

use coppice_testkit::{Value, json, text};

use crate::{BUSY, DONE, Desk, VERIFIED, WORK, assert_mentions, script, settle_for};

#[test]
fn an_interrupt_pauses_it() {
    let desk = Desk::new(&[BUSY, "@@say Hello", DONE]);
    let id = desk.start(json!({}));
    desk.until_said("Working");
    desk.engine.call("chat.abort", json!({ "sessionKey": desk.key }));
    assert_eq!(desk.live_loop()["status"], "paused");
    desk.engine.event("turn.ended", |data| data["status"] == "aborted");
    desk.engine.ask(&desk.key, "A word");
    assert_eq!(desk.told(&desk.key).len(), 2);
    desk.tell("resume", id.as_str());
    assert_eq!(desk.until_stopped(&id)["status"], "completed");
}

#[test]
fn an_interrupt_pauses_it_between_turns_and_during_verification() {
    let desk = Desk::new(&[WORK, DONE]);
    script(&desk.sandbox, "judge", &[BUSY, VERIFIED]);
    settle_for(&desk.sandbox, 600_000);
    let id = desk.start(json!({ "verifier": "judge" }));
    desk.until(&id, |shown| shown["iterations"][0]["outcome"] == "unfinished");
    desk.engine.call("chat.abort", json!({ "sessionKey": desk.key }));
    assert_eq!(desk.live_loop()["status"], "paused");

    settle_for(&desk.sandbox, 0);
    desk.tell("resume", id.as_str());
    let verifier = desk.until_said("Working");
    desk.engine.call("sessions.stop", json!({ "key": desk.key }));
    desk.engine.event("turn.ended", |data| data["sessionKey"] == verifier && data["status"] == "aborted");
    desk.tell("resume", id.as_str());
    let ended = desk.until_stopped(&id);
    assert_eq!((&ended["status"], &ended["iteration"]), (&json!("completed"), &json!(2)));
}

#[test]
fn a_message_goes_first_and_the_loop_follows() {
    for ending in ["", "\n@@fail"] {
        let desk = Desk::new(&[&format!("@@say Working\n@@hold go{ending}"), "@@say Noted", DONE]);
        let id = desk.start(json!({}));
        desk.until_said("Working");
        desk.engine.send(&desk.key, "Use cents");
        desk.sandbox.open_gate("go");
        assert_eq!(desk.until_stopped(&id)["iteration"], 2);
        let told = desk.told(&desk.key);
        assert!(told[1] == "Use cents" && told[2].starts_with("[Loop: iteration 2"), "{told:?}");
    }
}

#[test]
fn a_message_does_not_cost_the_worker_the_evidence() {
    let desk = Desk::new(&[DONE, "@@say Noted", WORK]);
    settle_for(&desk.sandbox, 600_000);
    let id = desk.start(json!({ "check": "echo off by one; false", "maxIterations": 2 }));
    desk.until(&id, |shown| shown["iterations"][0]["outcome"] == "check_failed");
    desk.tell("pause", id.as_str());
    settle_for(&desk.sandbox, 0);
    desk.engine.ask(&desk.key, "Use cents");
    desk.tell("resume", id.as_str());
    desk.until_stopped(&id);
    assert_mentions(desk.told(&desk.key).remove(2), "> off by one");
}

#[test]
fn it_starts_after_the_turn_under_way_and_takes_the_draft() {
    let desk = Desk::new(&[&format!("@@say Working\n@@hold go\n{DONE}"), WORK, DONE]);
    desk.engine.send(&desk.key, "Earlier");
    desk.engine.call("drafts.set", json!({ "id": desk.key, "text": "Mend the cart" }));
    let id = desk.start(json!({ "draftId": desk.key }));
    assert_eq!(desk.engine.call("engine.snapshot", json!({}))["drafts"], json!([]));
    desk.sandbox.open_gate("go");
    assert_eq!(desk.until_stopped(&id)["iteration"], 2);
}

#[test]
fn a_pause_lets_the_turn_finish_and_a_resume_judges_it() {
    let desk =
        Desk::new(&[&format!("@@say Working\n@@hold go\n@@usage 7 0\n{DONE}"), "@@usage 500 0\n@@say Hello", DONE]);
    let id = desk.start(json!({}));
    desk.until_said("Working");
    let paused = desk.tell("pause", id.as_str());
    assert_eq!((&paused["status"], &paused["runningSince"]), (&json!("paused"), &Value::Null));
    desk.sandbox.open_gate("go");
    assert_eq!(desk.engine.event("turn.ended", |_| true)["status"], "ok");
    desk.engine.ask(&desk.key, "A word");
    assert_eq!(desk.live_loop()["spent"]["tokens"], 7);
    desk.tell("resume", id.as_str());
    assert_eq!(desk.until_stopped(&id)["status"], "completed");
}

#[test]
fn a_cancel_stops_the_turn_and_keeps_the_work() {
    let desk = Desk::new(&[&format!("@@write half.txt done\n{BUSY}")]);
    let id = desk.start(json!({}));
    desk.until_said("Working");
    assert_eq!(desk.tell("cancel", id.as_str())["status"], "cancelled");
    assert_eq!((desk.live_loop(), &desk.engine.session(&desk.key)["status"]), (Value::Null, &json!("idle")));
    assert!(desk.cwd.join("half.txt").exists());
    assert_eq!(desk.iteration(id, 1)["findings"]["diffs"][0]["path"], "half.txt");
    desk.until_cleared_up();
}

#[test]
fn deleting_the_session_cancels_it_and_its_history_stays() {
    let desk = Desk::new(&[WORK, BUSY]);
    let id = desk.start(json!({ "strategy": "reset" }));
    desk.until_said("Working");
    assert_eq!(desk.engine.call("sessions.delete", json!({ "key": desk.key })), json!({ "deleted": true }));
    assert_eq!(text(&desk.until_stopped(&id)["status"]), "cancelled");
    assert_eq!(desk.iteration(id, 1)["findings"]["diffs"][0]["path"], "work.txt");
    desk.engine.call("sessions.restore", json!({ "key": desk.key }));
    desk.until_cleared_up();
}
