//! After a crash a loop carries on, and after a quit it is paused.

use coppice_testkit::{Engine, json};

use crate::{BUSY, DONE, Desk, VERIFIED, WORK, assert_mentions, script};

#[test]
fn a_turn_that_a_crash_cuts_off_is_carried_on_as_the_same_iteration() {
    for strategy in ["continue", "reset"] {
        let desk = Desk::new(&[WORK, &format!("@@write half.txt x\n{BUSY}"), DONE]);
        let id = desk.start(json!({ "strategy": strategy, "maxIterations": 2 }));
        let worker = desk.until_said("Working");
        let desk = desk.relaunch(Engine::kill, None);
        assert_eq!(desk.until_stopped(&id)["status"], "completed");
        assert_eq!(desk.notices("Ralph Loop"), ["Iteration 2 of 2"]);
        let last = desk.told(&worker).pop().unwrap();
        assert_mentions(last.as_str(), "may have been cut off");
        assert_mentions(last, "> Mend the cart");
        assert_eq!(desk.iteration(id, 2)["findings"]["diffs"][0]["path"], "half.txt");
        desk.until_cleared_up();
    }
}

#[test]
fn no_iteration_is_counted_twice_wherever_the_engine_dies() {
    for (point, strategy) in [
        ("send.recorded", "continue"),
        ("loop.accepted", "continue"),
        ("loop.verifying", "continue"),
        ("start.recorded", "reset"),
        ("start.ready", "reset"),
        ("loop.accepted", "reset"),
        ("delete.recorded", "reset"),
    ] {
        let mut desk = Desk::new(&[WORK, WORK, DONE]).relaunch(Engine::quit, Some(point));
        let more = json!({ "strategy": strategy, "check": "true", "verifier": "judge" });
        desk.engine.begin("loops.start", desk.params(more)).outcome();
        assert!(!desk.engine.exit_status().success(), "{point}");
        let desk = desk.relaunch(Engine::kill, None);
        let id = desk.engine.call("loops.list", json!({}))["loops"][0]["id"].take();
        let ended = desk.until_stopped(id.as_str().unwrap());
        assert_eq!(ended["status"], "completed", "{point}: {ended}");
        let count = ended["iteration"].as_u64().unwrap();
        let each_once: Vec<_> = (2..=count).map(|number| format!("Iteration {number} of 500")).collect();
        assert!(count <= 3 && desk.notices("Ralph Loop") == each_once, "{point}: {ended}");
        desk.until_cleared_up();
    }
}

#[test]
fn a_message_that_was_never_accepted_is_marked_when_it_is_sent_again_and_counts_once() {
    let desk = Desk::new(&[WORK, "@@hold never", DONE]);
    let id = desk.start(json!({}));
    let replies = desk.sandbox.agent_home.join("worker");
    coppice_testkit::eventually("the agent has it", || std::fs::read_to_string(&replies).unwrap() == DONE);
    let desk = desk.relaunch(Engine::kill, None);
    assert_eq!(desk.until_stopped(&id)["iteration"], 2);
    assert_mentions(desk.told(&desk.key).remove(2), "may have been cut off");
}

#[test]
fn a_crash_during_a_verdict_gets_a_new_verifier() {
    let desk = Desk::new(&[DONE]);
    script(&desk.sandbox, "judge", &[BUSY, VERIFIED]);
    let id = desk.start(json!({ "verifier": "judge" }));
    desk.until_said("Working");
    let desk = desk.relaunch(Engine::kill, None);
    assert_eq!(desk.until_stopped(&id)["status"], "completed");
    assert_eq!(desk.told(&desk.key).len(), 1);
    desk.until_cleared_up();
}

#[test]
fn after_a_quit_it_is_paused_and_starts_no_agent() {
    let desk = Desk::new(&[WORK, BUSY, DONE]);
    let id = desk.start(json!({}));
    desk.until_said("Working");
    let desk = desk.relaunch(Engine::quit, None).relaunch(Engine::kill, None);
    let paused = desk.live_loop();
    assert_eq!((&paused["status"], &paused["reason"]), (&json!("paused"), &json!("Coppice was quit.")));
    assert_eq!(desk.sandbox.agent_pids().len(), 1);
    desk.tell("resume", id.as_str());
    let ended = desk.until_stopped(&id);
    assert_eq!((&ended["status"], &ended["iteration"]), (&json!("completed"), &json!(2)));
}
