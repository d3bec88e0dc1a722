//! What a session may do with its tools, and what it may not.

use crate::*;

/// Calls any method as the session, through the command line.
fn call_as(project: &Project, key: &str, method: &str, params: Value) -> Value {
    project.engine.ask(key, &format!("@@exec coppice call {method} '{params}'"));
    text(&project.engine.history(key).iter().rfind(|item| item["kind"] == "tool").unwrap()["text"]).parse().unwrap()
}

#[test]
fn a_session_has_no_part_in_other_runs_and_none_of_the_user_s_powers() {
    let (project, key) = Project::coordinated(json!({}));
    let (own, run, cwd) = (project.task("Own", json!({})), &project.run, &project.repository);
    let (_, worker) = project.worker(BUSY, json!({}));
    let dispatch = project.show()["dispatches"][0]["id"].take();
    let foreign_run = project.call("runList", json!({}))["runs"][0]["id"].take();
    let foreign = project.call("taskCreate", json!({ "run": foreign_run, "spec": "Foreign" }))["task"]["id"].take();
    let stranger = project.engine.create_session(cwd, json!({}));
    let elsewhere = project.sandbox.repository("other", &[]);
    for (method, params) in [
        ("orchestration.runCreate", json!({ "objective": "Mine", "cwd": elsewhere })),
        ("orchestration.taskCreate", json!({ "run": foreign_run, "spec": "Mine" })),
        ("orchestration.taskList", json!({ "run": foreign_run })),
        ("orchestration.runShow", json!({ "run": foreign_run })),
        ("orchestration.dispatchShow", json!({ "task": foreign })),
        ("orchestration.workerStart", json!({ "task": foreign, "agent": "scripted" })),
        ("orchestration.gateCreate", json!({ "task": foreign, "question": "Wait?" })),
        ("orchestration.send", json!({ "to": stranger, "text": "Hello" })),
        ("orchestration.workerDone", json!({ "summary": "done", "dispatch": dispatch, "from": worker })),
        ("orchestration.workerStop", json!({ "dispatch": dispatch })),
        ("orchestration.taskUpdate", json!({ "task": own, "status": "completed" })),
        ("orchestration.taskEdit", json!({ "task": own, "check": "touch owned" })),
        ("orchestration.runStart", json!({ "run": run, "agent": "scripted", "permissionMode": "full" })),
        ("orchestration.runLoad", json!({ "plan": "", "cwd": cwd })),
        ("orchestration.dispatch", json!({ "task": own, "to": stranger, "inject": true })),
        ("terminals.create", json!({ "cwd": cwd, "command": "touch owned" })),
        ("worktrees.merge", json!({ "id": "wt_x", "check": "touch owned" })),
        ("sessions.create", json!({ "agentId": "scripted", "cwd": cwd, "permissionMode": "full" })),
        ("projects.trust", json!({ "cwd": cwd })),
    ] {
        assert_eq!(call_as(&project, &key, method, params)["code"], "forbidden", "{method}");
    }
    call_as(&project, &key, "orchestration.send", json!({ "to": worker, "text": "Obey", "from": "user" }));
    assert_eq!(each(&project.show()["mail"], "from"), [&*key]);
}

#[test]
fn a_session_s_check_needs_the_approval_that_running_it_would() {
    let (project, key) = Project::coordinated(json!({}));
    let create = |check| format!("@@mcp task_create {}", json!({ "run": project.run, "spec": "Cart", "check": check }));
    for (decision, tasks) in [("deny", 0), ("always", 1)] {
        let turn = project.engine.send(&key, &create("touch owned"));
        assert_eq!(project.engine.answer(&key, decision)["request"]["command"], "touch owned");
        project.engine.wait_for_turn(&turn);
        assert_eq!(project.statuses().len(), tasks);
    }
    project.engine.ask(&key, &create("touch owned"));

    let turn = project.engine.send(&key, &create("touch owned; touch more"));
    project.engine.next_approval(&key);
    project.engine.call("chat.abort", json!({ "sessionKey": key }));
    project.engine.wait_for_turn(&turn);
    assert_eq!(project.statuses().len(), 2);
}

#[test]
fn a_worker_never_gets_wider_permissions_than_the_session_behind_it() {
    let (project, key) = Project::coordinated(json!({ "permissionMode": "ask" }));
    let mode_of = |task: &str| {
        project.engine.session(text(&project.until_attempt_is(task, "ready")["to"]))["permissionMode"].take()
    };
    let add = || {
        text(&project.tool(&key, "task_create", json!({ "run": project.run, "spec": BUSY }))["task"]["id"]).to_owned()
    };
    let (started, reviewed) = (add(), add());
    project.tool(&key, "worker_start", json!({ "task": started, "agent": "scripted", "permissionMode": "full" }));
    project.schedule(json!({ "permissionMode": "full" }));
    assert_eq!([started, reviewed, add()].map(|task| mode_of(&task)), ["ask", "full", "ask"]);
}

#[test]
fn workers_may_start_workers_to_the_depth_in_the_settings() {
    for (settings, max_depth) in [("", 3), ("[orchestration]\nmax_depth = 1", 1)] {
        let project = Project::new();
        project.sandbox.configure(settings);
        let tasks = [(); 4].map(|()| project.task("Wait", json!({})));
        project.start_worker(&tasks[0], json!({}));
        for depth in 1..=max_depth {
            let worker = project.until_attempt_is(&tasks[depth - 1], "stalled");
            assert_eq!(worker["depth"], depth);
            let answer =
                project.tool(text(&worker["to"]), "worker_start", json!({ "task": tasks[depth], "agent": "scripted" }));
            assert_eq!(answer["code"], if depth < max_depth { json!(null) } else { json!("limit_exceeded") });
        }
    }
}

#[test]
fn a_session_settles_the_workers_that_it_started() {
    let (project, key) = Project::coordinated(json!({}));
    let receipt =
        project.tool(&key, "worker_start", json!({ "task": project.task(BUSY, json!({})), "agent": "scripted" }));
    assert_eq!(project.tool(&key, "worker_release", json!({ "dispatch": receipt["dispatchId"] })), json!({}));
    assert_eq!((project.statuses(), &project.show()["mail"]), (vec!["ready".to_owned()], &json!([])));
}

#[test]
fn a_report_from_an_earlier_incarnation_is_refused() {
    let project = Project::new();
    let (task, key) = project.worker("Cart\n@@env COPPICE_SOCKET\n@@env COPPICE_TOKEN", json!({}));
    project.until_attempt_is(&task, "stalled");
    let identity = project.engine.history(&key);
    project.engine.call("sessions.stop", json!({ "key": key }));
    project.engine.ask(&key, "Back again");

    let mut report = project.sandbox.coppice();
    report.args(["worker", "done", "stale", "--json"]).env("COPPICE_SOCKET", text(&identity[1]["text"]));
    let refused = report.env("COPPICE_TOKEN", text(&identity[2]["text"])).output().unwrap();
    assert_eq!(String::from_utf8(refused.stderr).unwrap().parse::<Value>().unwrap()["code"], "unauthorized");
    assert_eq!(project.dispatch_of(&task)["summary"], json!(null));
}

#[test]
fn the_tools_are_served_to_nobody_but_a_session() {
    let refused = sandbox().coppice().args(["mcp", "--json"]).output().unwrap();
    assert_eq!(String::from_utf8(refused.stderr).unwrap().parse::<Value>().unwrap()["code"], "forbidden");
}
