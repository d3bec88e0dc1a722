//! Each refusal through the dispatcher, and through the command line's output.

use coppice_testkit::Client;

use crate::*;

fn terminal(project: &Project) -> String {
    text(&project.engine.call("terminals.create", json!({ "cwd": project.repository, "command": "cat" }))["handle"])
        .into()
}

/// `command` must be refused as `params` is.
#[track_caller]
fn assert_refused(
    project: &Project,
    (method, params): (&str, Value),
    command: &str,
    (code, message, data): (&str, String, Value),
) {
    let mut error = project.refusal(method, params);
    let run = |more: &[&str]| project.sandbox.coppice().args(command.split(' ')).args(more).output().unwrap();
    let (for_people, for_programs) = (run(&[]), run(&["--json"]));
    assert_eq!(String::from_utf8(for_programs.stderr).unwrap().parse::<Value>().unwrap(), error);
    let printed = String::from_utf8(for_people.stderr).unwrap();
    assert!(printed.contains(&message) && printed.contains(&format!("code: {code}")), "{printed}");
    assert_eq!((for_people.status.code(), for_programs.status.code()), (Some(1), Some(1)));

    error["data"].as_object_mut().unwrap().remove("nextSteps");
    assert_eq!(error, json!({ "code": code, "message": message, "data": data }));
}

#[test]
fn an_unknown_task_is_not_found() {
    let project = Project::new();
    let to = terminal(&project);
    let refusal = ("task_not_found", "Task not found: task_x".to_owned(), json!({ "taskId": "task_x" }));
    let call = ("dispatch", json!({ "task": "task_x", "to": to }));
    assert_refused(&project, call, &format!("task dispatch task_x --to {to}"), refusal.clone());
    let call = ("workerStart", json!({ "task": "task_x", "agent": "scripted" }));
    assert_refused(&project, call, "worker start task_x -a scripted", refusal);
}

#[test]
fn a_pending_or_completed_task_cannot_be_dispatched_or_started() {
    let project = Project::new();
    let (to, done, open) = (terminal(&project), project.task("Done", json!({})), project.task("Open", json!({})));
    project.mark(&done, "completed");
    let pending = project.task("Pending", json!({ "deps": [done, open] }));
    for (task, status, unmet) in [(&pending, "pending", json!([open])), (&done, "completed", json!([]))] {
        let data = json!({ "taskId": task, "status": status, "unmetDependencies": unmet });
        let refusal = |rule| ("task_not_startable", format!("Task {task} is {status}; {rule}"), data.clone());
        let call = ("dispatch", json!({ "task": task, "to": to, "inject": true }));
        assert_refused(
            &project,
            call,
            &format!("task dispatch {task} --to {to}"),
            refusal("only ready tasks can be dispatched"),
        );
        let call = ("workerStart", json!({ "task": task, "agent": "scripted" }));
        assert_refused(
            &project,
            call,
            &format!("worker start {task} -a scripted"),
            refusal("only a ready Task can start."),
        );
        assert_eq!(project.call("dispatchShow", json!({ "task": task })), json!({ "dispatch": null }));
    }
    assert_eq!(project.statuses(), ["completed", "ready", "pending"]);
}

#[test]
fn injecting_into_a_terminal_with_no_agent_leaves_the_task_ready() {
    let project = Project::new();
    let (to, task) = (terminal(&project), project.task("Cart", json!({})));
    let message = format!("Terminal {to} runs no recognised agent. Start one there, or dispatch without `inject`.");
    let refusal = ("inject_rejected", message, json!({ "terminal": to, "reason": "no_agent_detected" }));
    let call = ("dispatch", json!({ "task": task, "to": to, "inject": true }));
    assert_refused(&project, call, &format!("task dispatch {task} --to {to} --inject"), refusal);
    assert_eq!((project.statuses(), project.dispatch_of(&task)), (vec!["ready".to_owned()], json!(null)));
}

#[test]
fn a_retry_must_name_the_task_s_latest_ended_dispatch() {
    let project = Project::new();
    let (to, task, other) = (terminal(&project), project.task(BUSY, json!({})), project.task("Other", json!({})));
    let [older, latest, foreign] = [&task, &task, &other].map(|task| {
        let id = project.call("dispatch", json!({ "task": task, "to": to }))["dispatch"]["id"].take();
        project.call("workerRelease", json!({ "dispatch": id }));
        text(&id).to_owned()
    });
    for wrong in [&older, &foreign, "ctx_x"] {
        let data = json!({ "taskId": task, "status": "ready", "unmetDependencies": [], "retryOf": wrong });
        let refusal = ("task_not_startable", format!("Task {task} cannot retry from Dispatch {wrong}."), data);
        let call = ("workerStart", json!({ "task": task, "agent": "scripted", "retryOf": wrong }));
        assert_refused(&project, call, &format!("worker start {task} -a scripted --retry-of {wrong}"), refusal);
    }
    let live = project.start_worker(&task, json!({ "retryOf": latest }))["dispatchId"].take();
    let again = project.refusal("workerStart", json!({ "task": task, "agent": "scripted", "retryOf": live }));
    assert_eq!((text(&again["data"]["status"]), &again["data"]["retryOf"]), ("dispatched", &live));
}

#[test]
fn of_fifty_racing_callers_one_wins() {
    let project = Project::new();
    let (to, task) = (terminal(&project), project.task(BUSY, json!({})));
    let callers: Vec<_> = (0..50).map(|_| Client::connect(&project.sandbox.home)).collect();
    let racing = callers.iter().enumerate().map(|(index, caller)| match index % 2 {
        0 => caller.begin("orchestration.workerStart", json!({ "task": task, "agent": "scripted" })),
        _ => caller.begin("orchestration.dispatch", json!({ "task": task, "to": to })),
    });
    let mut replies: Vec<_> = racing.collect::<Vec<_>>().into_iter().map(|call| call.outcome().unwrap()).collect();
    replies.retain(|reply| reply["ok"] == false);
    assert_eq!(replies.len(), 49);
    for error in replies.iter().map(|reply| &reply["error"]) {
        assert_eq!((text(&error["code"]), text(&error["data"]["status"])), ("task_not_startable", "dispatched"));
    }
    assert_eq!(list(&project.show()["dispatches"]).len(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_failure_of_the_probe_itself_is_a_runtime_error() {
    let project = Project::new();
    let (to, task) = (terminal(&project), project.task("Cart", json!({})));
    let inject = || project.engine.refusal("orchestration.dispatch", json!({ "task": task, "to": to, "inject": true }));
    assert_eq!(inject()["code"], "inject_rejected");
    let limit_files =
        |count| project.sandbox.sh("/", &format!("prlimit --pid {} --nofile={count}:", project.engine.pid()));
    limit_files(3);
    // The engine's own reads may need a file too, and fail first.
    let error = (0..20).map(|_| inject()).find(|error| text(&error["message"]).contains("process table")).unwrap();
    limit_files(1024);
    assert_eq!(error["code"], "runtime_error");
    assert_mentions(&error["message"], "Too many open files");
    assert_eq!((project.statuses(), project.dispatch_of(&task)), (vec!["ready".to_owned()], json!(null)));
}

#[test]
fn other_mistakes_have_their_own_codes() {
    let project = Project::new();
    let (task, run) = (project.task("Cart", json!({})), &project.run);
    for (method, params, code) in [
        ("dispatch", json!({ "task": task, "to": "term_x" }), "not_found"),
        ("workerStart", json!({ "task": task, "agent": "nobody" }), "not_found"),
        ("workerStart", json!({ "task": task, "agent": "scripted", "host": "elsewhere" }), "not_found"),
        ("workerDone", json!({ "summary": "done" }), "forbidden"),
        ("workerStop", json!({ "dispatch": "ctx_x" }), "not_found"),
        ("taskCreate", json!({ "run": "run_x", "spec": "Cart" }), "not_found"),
        ("taskCreate", json!({ "run": run, "spec": " " }), "invalid_params"),
        ("taskCreate", json!({ "run": run, "spec": "x".repeat(300_000) }), "limit_exceeded"),
        ("runStart", json!({ "run": run, "agent": "scripted", "maxParallel": 0 }), "invalid_params"),
        ("runCreate", json!({ "objective": "Tidy", "cwd": project.sandbox.root }), "not_a_repository"),
        ("send", json!({ "to": "nobody", "text": "Hello" }), "not_found"),
    ] {
        assert_eq!(project.refusal(method, params)["code"], code, "{method}");
    }
    assert_eq!(project.statuses(), ["ready"]);
}
