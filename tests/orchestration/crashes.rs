use crate::*;

#[test]
fn a_run_killed_at_any_step_carries_on_and_does_no_task_twice() {
    let steps = [
        "worker.claimed",
        "start.worktree",
        "send.recorded",
        "worker.started",
        "work.taken",
        "work.merged",
        "worker.ended",
    ];
    for step in steps {
        let mut project = Project::new().relaunch(Engine::quit, Some(step));
        // A worker that is resumed follows its directives again, as a model that checks its work would not.
        let adds = |line| format!("Add\n@@exec grep -qs {line} log.txt || echo {line} >> log.txt\n{DONE}");
        let first = project.task(&adds("one"), json!({}));
        project.task(&adds("two"), json!({ "deps": [first] }));
        project.engine.begin("orchestration.runStart", json!({ "run": project.run, "agent": "scripted" })).outcome();
        assert!(!project.engine.exit_status().success(), "{step}");

        let project = project.relaunch(Engine::kill, None);
        let shown = project.until_run_is("completed");
        assert_eq!(
            project.sandbox.sh(&project.repository, &format!("git show {}:log.txt", project.branch)),
            "one\ntwo",
            "{step}"
        );
        let reported = list(&shown["dispatches"]).iter().filter(|dispatch| dispatch["summary"].is_string());
        assert_eq!((reported.count(), &shown["tasks"][0]["failures"]), (2, &json!(0)), "{step}");
        project.until_no_worker_is_left();
    }
}

#[test]
fn after_a_crash_a_worker_is_resumed_with_its_task_and_the_mail_that_waited() {
    let project = Project::new();
    let (task, key) = project.worker(&format!("Mend the cart\n@@say Working\n@@hold gate\n{DONE}"), json!({}));
    project.call("send", json!({ "to": key, "text": "Use euros" }));
    let project = project.relaunch(Engine::kill, None);
    project.sandbox.open_gate("gate");

    assert_eq!(project.until_attempt_is(&task, "completed")["to"], key);
    let [_, continuation] = &project.told(&key)[..] else { panic!("not one continuation") };
    assert!(
        ["this is a continuation", "Mend the cart", "> Use euros"].iter().all(|part| continuation.contains(part)),
        "{continuation}"
    );
}

#[test]
fn mail_in_doubt_is_sent_once_more_and_marked() {
    let (project, coordinator) = Project::coordinated(json!({}));
    project.engine.ask(&coordinator, "@@later @@say Reading\\n@@hold never");
    project.call("send", json!({ "to": coordinator, "text": "Use euros" }));
    project.engine.event("item.changed", |data| data["item"]["text"] == "Reading");

    let project = project.relaunch(Engine::kill, None);
    let told = project.until_told(&coordinator, 4);
    assert!(
        !told[2].contains("sent again") && told[3].contains("sent again") && told[3].contains("> Use euros"),
        "{told:?}"
    );
    assert_eq!(project.relaunch(Engine::kill, None).until_told(&coordinator, 4), told);
}

#[test]
fn after_a_quit_the_run_is_paused_and_starts_no_agent_until_it_is_resumed() {
    let project = Project::new();
    let task = project.task(&format!("@@say Working\n@@hold gate\n{DONE}"), json!({}));
    project.schedule(json!({}));
    project.until_attempt_is(&task, "ready");

    let project = project.relaunch(Engine::quit, None).relaunch(Engine::kill, None);
    assert_eq!(project.show()["run"]["pause"]["message"], "Coppice was quit.");
    assert_eq!(project.sandbox.agent_pids().len(), 1);
    project.sandbox.open_gate("gate");
    project.call("runResume", json!({ "run": project.run }));
    assert_eq!(list(&project.until_run_is("completed")["dispatches"]).len(), 1);
}
