//! The strategy `reset`.

use coppice_testkit::{each, eventually, is_alive, json, text};

use crate::{BUSY, DONE, Desk, WORK, assert_mentions};

#[test]
fn each_later_iteration_is_a_fresh_child_in_the_same_worktree_under_one_tab() {
    let desk = Desk::new(&[WORK, DONE, &format!("@@model\n@@write cart.txt x\n{DONE}")]);
    desk.engine.call("sessions.update", json!({ "key": desk.key, "model": "large" }));
    let ended = desk.run(json!({ "strategy": "reset", "check": "cat cart.txt" }));
    assert_eq!((&ended["status"], text(&ended["sessionKey"])), (&json!("completed"), desk.key.as_str()));
    assert!(desk.cwd.join("cart.txt").exists());

    let shown = desk.engine.call("loops.show", json!({ "id": ended["id"] }));
    let sessions = each(&shown["iterations"], "sessionKey");
    assert!(sessions[0] == desk.key && sessions.iter().all(|key| desk.told(key).len() == 1), "{sessions:?}");
    assert_eq!(desk.engine.history(sessions[2])[1]["text"], "large");
    let last = desk.told(sessions[2]).remove(0);
    assert!(last.starts_with("Mend the cart\n\n[Loop: iteration 3 of 100]"), "{last}");
    assert_mentions(last.as_str(), "Iteration 1 changed \"work.txt\". Its last words:\n> Getting there");
    assert_mentions(last, "Verification failed");

    desk.until_cleared_up();
    assert_eq!(desk.engine.events().iter().filter(|event| event["event"] == "tab.published").count(), 1);
    eventually("no child runs", || !desk.sandbox.agent_pids()[1..].iter().copied().any(is_alive));
}

#[test]
fn the_tab_stands_for_the_child() {
    let desk = Desk::new(&[WORK, BUSY, DONE]);
    let id = desk.start(json!({ "strategy": "reset" }));
    let child = desk.until_said("Working");
    assert_eq!(desk.engine.session(&child)["parentKey"], desk.key);
    assert_eq!(desk.engine.call("loops.get", json!({ "sessionKey": child }))["loop"]["workerKey"], child);
    desk.engine.call("tabs.open", json!({ "sessionKey": child }));
    assert_eq!(each(&desk.engine.call("tabs.list", json!({}))["tabs"], "sessionKey"), [&desk.key]);

    desk.engine.call("chat.abort", json!({ "sessionKey": desk.key }));
    desk.engine.event("turn.ended", |data| data["sessionKey"] == child && data["status"] == "aborted");
    assert_eq!(desk.live_loop()["status"], "paused");
    desk.tell("resume", id.as_str());
    assert_eq!(desk.until_stopped(&id)["status"], "completed");
}

#[test]
fn a_cancel_while_a_child_starts_leaves_nothing() {
    let desk = Desk::new(&[WORK]);
    desk.sandbox.configure(&desk.sandbox.scripted_agent("worker", &["--hold-handshake", "never"]));
    let id = desk.start(json!({ "strategy": "reset" }));
    eventually("the child's agent runs", || desk.sandbox.agent_pids().len() == 2);
    desk.tell("cancel", id);
    desk.until_cleared_up();
    assert!(!is_alive(desk.sandbox.agent_pids()[1]));
}
