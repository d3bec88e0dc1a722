use coppice_testkit::is_alive;

use crate::*;

fn events_of(project: &Project, key: &Value) -> Vec<String> {
    let events = project.engine.events().into_iter().filter(|event| event["data"]["sessionKey"] == *key);
    let names = events.map(|event| text(&event["event"]).to_owned());
    names.filter(|name| name.starts_with("tab.") || name == "session.closed").collect()
}

fn slow_project() -> Project {
    let sandbox = sandbox();
    sandbox.configure(&sandbox.scripted_agent("slow", &["--hold-handshake", "gate"]));
    Project::within(sandbox)
}

/// Gives the worker's session once its process is starting.
fn until_process_starts(project: &Project) -> Value {
    project.engine.event("session.changed", |data| data["session"]["activity"]["text"] == "Starting slow")["session"]["key"].take()
}

#[test]
fn a_worker_gets_its_task_and_its_dependencies_work_and_is_archived_when_done() {
    let project = Project::new();
    let (first, _) = project.worker(&writes("a.txt"), json!({}));
    project.until_attempt_is(&first, "completed");
    let second =
        project.task(&format!("Copy it\n@@exec cp a.txt b.txt\n@@hold gate\n{DONE}"), json!({ "deps": [first] }));
    let receipt = project.start_worker(&second, json!({}));
    let key = text(&receipt["sessionKey"]);
    assert_eq!((text(&receipt["state"]), text(&receipt["stage"])), ("ready", "dispatch_input"));
    assert_eq!(project.engine.session(key)["worktree"]["id"], receipt["worktreeId"]);
    assert_eq!(project.dispatch_of(&second)["id"], receipt["dispatchId"]);
    for part in ["Copy it", "> Checkout", "> wrote a.txt", "worker_done"] {
        assert_mentions(&json!(project.told(key)), part);
    }

    project.sandbox.open_gate("gate");
    project.until_attempt_is(&second, "completed");
    assert_eq!(project.files_on_branch(), "README.md a.txt b.txt");
    assert_eq!(project.show()["tasks"][0]["result"], "wrote a.txt");
    project.until_no_worker_is_left();
    assert_eq!(project.sandbox.sh(&project.repository, "git status --short; ls"), "README.md");
    assert_eq!(project.engine.call("projects.list", json!({})), json!({ "projects": [] }));
}

#[test]
fn stop_release_and_abandon_each_close_the_worker_once_and_keep_its_work() {
    let project = Project::new();
    let task = project.task("Notes\n@@write notes.txt draft\n@@exec true\n@@hold never", json!({}));
    for (method, status, failures) in
        [("workerStop", "failed", 1), ("workerRelease", "released", 1), ("workerAbandon", "failed", 2)]
    {
        let receipt = project.start_worker(&task, json!({}));
        let (key, settle) = (&receipt["sessionKey"], json!({ "dispatch": receipt["dispatchId"] }));
        project
            .engine
            .event("item.changed", |data| data["sessionKey"] == *key && data["item"]["tool"]["title"] == "true");
        assert_eq!(project.call(method, settle.clone()), json!({}));
        project.call("workerStop", settle);

        let shown = project.show();
        assert_eq!((text(&shown["tasks"][0]["status"]), &shown["tasks"][0]["failures"]), ("ready", &json!(failures)));
        assert_eq!(project.dispatch_of(&task)["status"], status);
        assert_eq!(events_of(&project, key), ["tab.published", "tab.hidden", "tab.retired"]);
        assert!(!project.sandbox.agent_pids().into_iter().any(is_alive));
        let restored = project.engine.call("sessions.restore", json!({ "key": key }));
        assert!(PathBuf::from(text(&restored["spawnedCwd"])).join("notes.txt").exists());
    }
}

#[test]
fn a_rejected_preamble_fails_at_dispatch_input_and_withdraws_the_worker_s_mail() {
    let project = slow_project();
    let task = project.task("Cart\n@@reject no capacity", json!({}));
    let starting = project.engine.begin("orchestration.workerStart", json!({ "task": task, "agent": "slow" }));
    let key = until_process_starts(&project);
    project.call("send", json!({ "to": key, "text": "Early word" }));
    project.sandbox.open_gate("gate");

    let receipt = starting.result();
    assert_eq!(
        ["state", "stage", "error"].map(|field| text(&receipt[field])),
        ["failed", "dispatch_input", "no capacity"]
    );
    assert_eq!(project.statuses(), ["ready"]);
    assert_eq!(each(&project.show()["mail"], "state"), ["withdrawn"]);
    assert_eq!(events_of(&project, &key), ["tab.published", "session.closed", "tab.hidden", "tab.retired"]);
    assert_eq!(project.engine.call("drafts.list", json!({})), json!({ "drafts": [] }));
}

#[test]
fn a_dispatch_that_is_cancelled_and_replaced_during_the_start_fails_at_authority() {
    let project = slow_project();
    let task = project.task(BUSY, json!({}));
    let starting = project.engine.begin("orchestration.workerStart", json!({ "task": task, "agent": "slow" }));
    let key = until_process_starts(&project);
    project.call("workerAbandon", json!({ "dispatch": project.dispatch_of(&task)["id"] }));
    project.sandbox.open_gate("gate");
    let replacement = project.start_worker(&task, json!({}));

    let receipt = starting.result();
    assert_eq!(["state", "stage"].map(|field| text(&receipt[field])), ["failed", "authority"]);
    assert_eq!(events_of(&project, &key), ["tab.published", "session.closed", "tab.hidden", "tab.retired"]);
    let latest = project.dispatch_of(&task);
    assert_eq!((&latest["id"], text(&latest["state"])), (&replacement["dispatchId"], "ready"));
}

#[test]
fn twenty_failed_starts_leave_nothing_now_or_after_a_relaunch() {
    let mut project = Project::new();
    let tasks = [(); 20].map(|()| project.task("@@reject no capacity", json!({})));
    let starts = tasks
        .map(|task| project.engine.begin("orchestration.workerStart", json!({ "task": task, "agent": "scripted" })));
    assert!(starts.map(|start| start.result()).iter().all(|receipt| receipt["state"] == "failed"));
    for _ in 0..2 {
        project.until_no_worker_is_left();
        assert_eq!(project.engine.call("worktrees.list", json!({})), json!({ "worktrees": [] }));
        assert_eq!(project.sandbox.sh(&project.repository, "git worktree list | wc -l; git branch | wc -l"), "1\n2");
        assert_eq!(project.statuses(), ["ready"; 20]);
        project = project.relaunch(Engine::kill, None);
    }
}

#[test]
fn a_silent_worker_is_outcome_unknown_until_it_shows_life() {
    let project = Project::new();
    // The time runs out before the preamble is sent only on a very busy machine.
    let (task, receipt) = [1000, 5000, 30_000]
        .into_iter()
        .map(|limit| {
            let task = project.task("Cart\n@@hold gate\n@@say Here\n@@hold never", json!({}));
            (task.clone(), project.start_worker(&task, json!({ "timeoutMs": limit })))
        })
        .find(|(_, receipt)| receipt["state"] != "failed")
        .unwrap();
    assert_eq!(["state", "stage"].map(|field| text(&receipt[field])), ["outcome_unknown", "dispatch_input"]);
    assert_eq!(
        project.refusal("workerStart", json!({ "task": task, "agent": "scripted" }))["data"]["status"],
        "dispatched"
    );

    project.sandbox.open_gate("gate");
    assert_eq!(project.until_attempt_is(&task, "ready")["id"], receipt["dispatchId"]);
}

#[test]
fn a_start_that_times_out_before_the_preamble_has_failed() {
    let project = slow_project();
    let receipt = project.start_worker(&project.task("Cart", json!({})), json!({ "agent": "slow", "timeoutMs": 200 }));
    assert_eq!(receipt["state"], "failed");
    assert_mentions(&receipt["error"], "had not started after 200ms");
    assert_eq!(project.statuses(), ["ready"]);
    project.until_no_worker_is_left();
}

#[test]
fn three_failed_attempts_of_any_kind_trip_the_breaker_until_a_retry() {
    let project = Project::new();
    let task = project.task("@@reject no capacity", json!({}));
    project.task("Dependent", json!({ "deps": [task] }));
    for spec in [
        "@@reject no capacity",
        "@@say Working\n@@crash",
        r#"@@mcp worker_done {"summary":"no way","outcome":"failed"}"#,
    ] {
        assert_eq!(project.statuses(), ["ready", "pending"]);
        project.call("taskEdit", json!({ "task": task, "spec": spec }));
        project.start_worker(&task, json!({}));
        project.until_attempt_is(&task, "failed");
    }
    assert_eq!(project.statuses(), ["failed", "blocked"]);
    assert_mentions(&project.call("inbox", json!({}))["failed"][0]["result"], "no way");

    project.call("taskEdit", json!({ "task": task, "spec": DONE }));
    let retried = project.start_worker(&task, json!({ "retryOf": project.dispatch_of(&task)["id"] }));
    assert_mentions(&json!(project.told(text(&retried["sessionKey"]))), "An earlier attempt failed");
    project.until_attempt_is(&task, "completed");
    assert_eq!(project.statuses(), ["completed", "ready"]);
}

#[test]
fn a_worker_that_does_not_report_is_reminded_once_and_then_shown_in_the_inbox() {
    let project = Project::new();
    let (task, key) = project.worker("Cart", json!({}));
    let stalled = project.until_attempt_is(&task, "stalled");
    assert_eq!(project.call("inbox", json!({}))["stalled"], json!([stalled]));
    let told = project.told(&key);
    assert!(told.len() == 2 && told[1].contains("without reporting"), "{told:?}");

    // A worker needs no id to report, so it can even when it has lost its conversation.
    project.engine.call("sessions.stop", json!({ "key": key }));
    project.sandbox.open_gate("forget");
    project.engine.send(&key, "@@exec coppice worker done finished");
    assert_eq!(project.until_attempt_is(&task, "completed")["summary"], "finished");
}

#[test]
fn marking_a_task_or_deleting_its_worker_settles_the_dispatch() {
    let project = Project::new();
    let [(marked, _), (deleted, key)] = [(); 2].map(|()| project.worker(BUSY, json!({})));
    project.mark(&marked, "completed");
    project.engine.call("sessions.delete", json!({ "key": key }));
    assert_eq!([marked, deleted].map(|task| project.dispatch_of(&task)["status"].take()), ["completed", "released"]);
    assert_eq!(project.statuses(), ["completed", "ready"]);
    project.until_no_worker_is_left();
}
