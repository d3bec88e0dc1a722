//! The caps, and the other ways in which a loop stops by itself.

use coppice_testkit::{eventually, is_alive, json, text};

use crate::{BUSY, DONE, Desk, WORK, assert_mentions, script};

#[test]
fn failed_verifications_do_not_get_round_the_cap_on_iterations() {
    let desk = Desk::new(&[&format!("{WORK}\n{DONE}")]);
    let ended = desk.run(json!({ "check": "false", "maxIterations": 4 }));
    assert_eq!((&ended["status"], &ended["iteration"]), (&json!("exhausted"), &json!(4)));
    assert_eq!(desk.told(&desk.key).len(), 4);
    assert_eq!(desk.notices("Ralph Loop Stopped"), ["It has used its 4 iterations, and the check still fails."]);
    assert_eq!((&ended["maxMinutes"], &desk.run(json!({}))["maxIterations"]), (&json!(480.0), &json!(100)));
}

#[test]
fn the_cap_on_minutes_cuts_off_a_turn() {
    let desk = Desk::new(&[&format!("@@write half.txt done\n{BUSY}")]);
    let id = desk.start(json!({ "maxMinutes": 0.05 }));
    assert_eq!(desk.until_stopped(&id)["reason"], "It has used its 0.05 minutes.");
    assert_eq!(desk.engine.event("turn.ended", |_| true)["status"], "aborted");
    desk.until(&id, |shown| shown["iterations"][0]["files"] == 1);
    assert_eq!(desk.outcomes(id), ["stopped"]);
}

#[test]
fn the_cap_on_minutes_cuts_off_a_check_and_a_verifier() {
    let desk = Desk::new(&[DONE]);
    assert_eq!(desk.run(json!({ "maxMinutes": 0.05, "check": "echo $$ > pid; sleep 600" }))["status"], "exhausted");
    let check = desk.sandbox.sh(&desk.cwd, "cat pid").parse().unwrap();
    eventually("the check has ended", || !is_alive(check));
    desk.engine.event("item.changed", |data| data["item"]["tool"]["status"] == "cancelled");

    script(&desk.sandbox, "judge", &[BUSY]);
    assert_eq!(desk.run(json!({ "maxMinutes": 0.05, "verifier": "judge" }))["status"], "exhausted");
    desk.until_cleared_up();
    eventually("the verifier has ended", || !desk.sandbox.agent_pids()[1..].iter().copied().any(is_alive));
}

#[test]
fn the_cap_on_tokens_counts_the_verifier_and_not_what_came_before() {
    let desk = Desk::new(&["@@usage 9000 0 9", &format!("@@usage 90 10 0.25\n{WORK}\n{DONE}")]);
    desk.engine.ask(&desk.key, "Earlier");
    script(&desk.sandbox, "judge", &["@@usage 400 0 1\n@@say No"]);
    let ended = desk.run(json!({ "verifier": "judge", "maxTokens": 550 }));
    assert_eq!((&ended["reason"], &ended["iteration"]), (&json!("It has used its 550 tokens."), &json!(2)));
    assert_eq!(ended["spent"], json!({ "tokens": 600, "costUsd": 1.5 }));
    let spent = |number| desk.iteration(text(&ended["id"]), number)["iteration"]["spent"].take();
    assert_eq!(
        (spent(1), spent(2)),
        (json!({ "tokens": 500, "costUsd": 1.25 }), json!({ "tokens": 100, "costUsd": 0.25 }))
    );
    assert_eq!(desk.sandbox.agent_pids().len(), 2, "no second verifier starts");
}

#[test]
fn three_iterations_that_change_nothing_pause_it_and_ask_the_user() {
    let desk = Desk::new(&[WORK, "@@say Thinking", "@@say Thinking", WORK, "@@say Thinking"]);
    let paused = desk.run(json!({}));
    let id = text(&paused["id"]);
    assert_eq!(
        (&paused["status"], &paused["iteration"], &paused["needsUser"]),
        (&json!("paused"), &json!(7), &json!(true))
    );
    assert_eq!(desk.live_loop(), paused);
    assert_mentions(desk.notices("Ralph Loop Paused"), "changed no file");
    assert_eq!(desk.tell("resume", id)["needsUser"], false);
    assert_eq!(desk.until_stopped(id)["iteration"], 10);
}

#[test]
fn a_check_that_differs_only_in_its_timing_or_its_litter_is_no_progress_but_a_new_result_is() {
    let desk = Desk::new(&[DONE]);
    let same = desk.run(json!({ "check": "date +%s%N > check.log; date '+1 failed in 0.%Ns at %T'; false" }));
    assert_eq!((&same["status"], &same["iteration"]), (&json!("paused"), &json!(3)));
    desk.tell("cancel", text(&same["id"]));
    let counting = "echo >> ~/count; echo $(wc -l < ~/count) passed; false";
    assert_eq!(desk.run(json!({ "check": counting, "maxIterations": 6 }))["status"], "exhausted");
}

#[test]
fn a_loop_whose_turns_all_fail_backs_off_and_then_stops() {
    let desk = Desk::new(&["@@fail overloaded"]);
    let ended = desk.run(json!({}));
    assert_eq!((&ended["status"], &ended["iteration"]), (&json!("failed"), &json!(5)));
    assert_mentions(desk.notices("Ralph Loop Failed"), "overloaded");
    let sent = desk.engine.history(&desk.key).into_iter().filter(|item| item["kind"] == "user");
    let times: Vec<_> = sent.map(|item| item["createdAt"].as_i64().unwrap()).collect();
    for (pair, least) in times.windows(2).zip([1000, 2000, 4000, 8000]) {
        assert!(pair[1] - pair[0] >= least, "{times:?}");
    }
}

#[test]
fn a_rate_limit_is_waited_out_and_costs_no_iteration() {
    for limited in ["@@limit 1", "@@say Working\n@@limit 1"] {
        let desk = Desk::new(&[WORK, limited, DONE]);
        assert_eq!(desk.outcomes(desk.run(json!({}))["id"].take()), ["unfinished", "completed"]);
        desk.engine.event("session.changed", |data| data["session"]["activity"]["text"] == "Rate limited");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_machine_is_kept_awake_while_a_loop_runs() {
    let mut sandbox = crate::sandbox(&[BUSY]);
    let (bin, pid) = (sandbox.root.join("bin"), sandbox.root.join("inhibitor"));
    coppice_testkit::write(bin.join("systemd-inhibit"), format!("#!/bin/sh\necho $$ > {}\nexec cat\n", pid.display()));
    sandbox.sh(&bin, "chmod +x systemd-inhibit");
    sandbox.set_env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", bin.display()));
    let desk = Desk::within(sandbox, &[]);
    let id = desk.start(json!({}));
    let inhibitor = || std::fs::read_to_string(&pid).ok()?.trim().parse().ok();
    eventually("sleep is held off", || inhibitor().is_some_and(is_alive));
    desk.tell("pause", id);
    eventually("sleep is allowed", || !inhibitor().is_some_and(is_alive));
}
