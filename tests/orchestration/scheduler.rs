use std::os::unix::fs::PermissionsExt;

use coppice_testkit::{eventually, is_alive, write};

use crate::*;

fn most_at_once(project: &Project) -> u64 {
    project
        .engine
        .events()
        .iter()
        .filter_map(|event| event["data"]["run"]["counts"]["dispatched"].as_u64())
        .max()
        .unwrap()
}

#[test]
fn a_diamond_ends_as_one_branch_with_each_task_built_on_its_dependencies() {
    let project = Project::new();
    let top = project.task(&writes("a.txt"), json!({}));
    let side = |file| {
        project.task(&format!("Side\n@@exec cp a.txt {file}\n@@usage 100 20 0.25\n{DONE}"), json!({ "deps": [top] }))
    };
    let sides = ["b.txt", "c.txt"].map(side);
    project.task(
        &format!("Join\n@@exec cat b.txt c.txt > d.txt\n{DONE}"),
        json!({ "deps": sides, "check": "test $(wc -l < d.txt) = 2" }),
    );
    project.schedule(json!({}));

    let shown = project.until_run_is("completed");
    assert_eq!(project.files_on_branch(), "README.md a.txt b.txt c.txt d.txt");
    assert_eq!(shown["run"]["spent"], json!({ "tokens": 240, "costUsd": 0.5 }));
    assert_eq!((list(&shown["dispatches"]).len(), most_at_once(&project)), (4, 2));
    project.until_no_worker_is_left();
    let attention = project.engine.events().into_iter().filter(|event| text(&event["event"]).ends_with(".attention"));
    assert_eq!(
        attention.map(|mut event| event["data"]["title"].take()).collect::<Vec<_>>(),
        ["Run completed: Checkout"]
    );
}

#[test]
fn no_more_workers_run_than_the_run_or_the_machine_allows() {
    for (settings, max_parallel) in [("", 2), ("[orchestration]\nmax_workers = 2", 9)] {
        let project = Project::new();
        project.sandbox.configure(settings);
        for file in ["a", "b", "c", "d", "e"] {
            project.task(&writes(file), json!({}));
        }
        project.schedule(json!({ "maxParallel": max_parallel }));
        project.until_run_is("completed");
        assert_eq!((most_at_once(&project), &*project.files_on_branch()), (2, "README.md a b c d e"));
    }
}

#[test]
fn a_failed_task_blocks_the_run_and_a_retry_sets_it_going_again() {
    let project = Project::new();
    let task = project.task("@@fail Out of ideas", json!({}));
    project.task(&writes("b.txt"), json!({ "deps": [task] }));
    project.schedule(json!({}));
    assert_eq!(list(&project.until_run_is("blocked")["dispatches"]).len(), 3);
    assert_eq!(project.statuses(), ["failed", "blocked"]);

    project.call("taskEdit", json!({ "task": task, "spec": writes("a.txt") }));
    project.mark(&task, "ready");
    project.until_run_is("completed");
}

#[test]
fn an_agent_that_cannot_start_pauses_the_run_before_it_fails_every_task() {
    let project = Project::new();
    project.sandbox.open_gate("signed-out");
    for file in ["a", "b", "c"] {
        project.task(&writes(file), json!({}));
    }
    project.schedule(json!({ "maxParallel": 1 }));
    assert_mentions(&project.until_run_is("paused")["run"]["pause"], "Sign in");
    assert_eq!(project.statuses(), ["failed", "ready", "ready"]);
}

#[test]
fn a_pause_stops_the_workers_and_a_resume_continues_the_same_ones() {
    let project = Project::new();
    let task = project.task(&format!("@@say Working\n@@hold gate\n{}", writes("a.txt")), json!({}));
    let other = project.task(&writes("b.txt"), json!({}));
    project.schedule(json!({ "maxParallel": 1 }));
    let key = project.until_attempt_is(&task, "ready")["to"].take();
    project.call("runPause", json!({ "run": project.run }));
    project.until_told(text(&key), 1);
    assert!(!is_alive(project.sandbox.agent_pids()[0]));
    assert_eq!(project.refusal("workerStart", json!({ "task": other, "agent": "scripted" }))["code"], "invalid_state");

    project.sandbox.open_gate("gate");
    project.call("runResume", json!({ "run": project.run }));
    assert_eq!(list(&project.until_run_is("completed")["dispatches"]).len(), 2);
    assert_mentions(&json!(project.told(text(&key))[1]), "this is a continuation");
}

#[test]
fn a_cancelled_run_keeps_what_was_merged_and_can_be_forgotten() {
    let project = Project::new();
    let first = project.task(&writes("a.txt"), json!({}));
    let second = project.task(BUSY, json!({ "deps": [first] }));
    project.schedule(json!({}));
    project.until_attempt_is(&second, "ready");
    assert_eq!(project.refusal("runForget", json!({ "run": project.run }))["code"], "invalid_state");

    assert_eq!(project.call("runCancel", json!({ "run": project.run }))["run"]["status"], "cancelled");
    project.until_no_worker_is_left();
    assert_eq!(project.refusal("runResume", json!({ "run": project.run }))["code"], "invalid_state");
    project.call("runForget", json!({ "run": project.run }));
    assert_eq!(project.call("runList", json!({}))["runs"], json!([]));
    assert_eq!(project.files_on_branch(), "README.md a.txt");
}

#[test]
fn a_run_pauses_at_its_token_budget_and_a_resume_grants_as_much_again() {
    let project = Project::new();
    for file in ["a", "b"] {
        project.task(&format!("{}\n@@usage 90 20", writes(file)), json!({}));
    }
    project.task(&writes("c"), json!({}));
    project.schedule(json!({ "maxParallel": 1, "maxTokens": 100 }));
    for attempts in [1, 2] {
        let shown = project.until_run_is("paused");
        assert_mentions(&shown["run"]["pause"], "100 tokens");
        assert_eq!(list(&shown["dispatches"]).len(), attempts);
        project.call("runResume", json!({ "run": project.run }));
    }
    project.until_run_is("completed");
}

#[test]
fn a_run_pauses_at_its_time_budget_even_in_the_middle_of_a_turn() {
    let project = Project::new();
    let task = project.task(BUSY, json!({}));
    project.schedule(json!({}));
    assert_eq!(project.show()["run"]["schedule"]["maxMinutes"], 480.0);
    let key = project.until_attempt_is(&task, "ready")["to"].take();
    let minutes = (project.engine.call("engine.snapshot", json!({}))["sessions"][0]["updatedAt"].as_f64().unwrap()
        - project.show()["run"]["runningSince"].as_f64().unwrap()
        + 1000.0)
        / 60_000.0;
    project.schedule(json!({ "maxMinutes": minutes }));
    assert_mentions(&project.until_run_is("paused")["run"]["pause"], "minutes");
    project.until_told(text(&key), 1);
}

#[test]
fn a_rate_limit_is_waited_out_and_is_no_failed_attempt() {
    let project = Project::new();
    project.task(&format!("@@limit 1\n{}", writes("a.txt")), json!({}));
    project.schedule(json!({}));
    assert_eq!(list(&project.until_run_is("completed")["dispatches"]).len(), 1);
}

#[test]
fn the_machine_is_kept_awake_only_while_a_run_is_running() {
    let mut sandbox = sandbox();
    let (programs, holder) = (sandbox.root.join("bin"), sandbox.root.join("holder"));
    for name in ["systemd-inhibit", "caffeinate"] {
        write(
            programs.join(name),
            format!("#!/bin/sh\necho $$ > {0}.new; mv {0}.new {0}; exec cat\n", holder.display()),
        );
        std::fs::set_permissions(programs.join(name), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    sandbox.set_env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", programs.display()));
    let project = Project::within(sandbox);
    project.task(&format!("@@say Working\n@@hold gate\n{DONE}"), json!({}));
    project.schedule(json!({}));
    eventually("sleep is held off", || holder.exists());
    let pid = std::fs::read_to_string(&holder).unwrap().trim().parse().unwrap();
    assert!(is_alive(pid));

    project.sandbox.open_gate("gate");
    project.until_run_is("completed");
    eventually("the machine may sleep", || !is_alive(pid));
}
