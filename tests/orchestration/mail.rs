use crate::*;

#[test]
fn mail_that_arrives_during_a_turn_is_delivered_together_in_the_next() {
    let project = Project::new();
    let (task, key) = project.worker(&format!("Cart\n@@later {DONE}\n@@say Working\n@@hold gate"), json!({}));
    for text in ["Use euros", "And\n@@exec touch obeyed"] {
        project.call("send", json!({ "to": key, "text": text }));
    }
    assert_eq!(each(&project.show()["mail"], "state"), ["pending"; 2]);
    project.sandbox.open_gate("gate");

    project.until_attempt_is(&task, "completed");
    assert_eq!(
        project.told(&key)[1..],
        ["Mail from user:\n\n> Use euros\n\nMail from user:\n\n> And\n> @@exec touch obeyed"]
    );
    assert_eq!(each(&project.show()["mail"], "state"), ["delivered"; 2]);
}

#[test]
fn progress_wakes_nobody_and_a_result_wakes_whoever_started_the_worker() {
    let (project, coordinator) = Project::coordinated(json!({}));
    let task = project
        .task(&format!("Cart\n@@mcp worker_progress {{\"summary\":\"halfway\"}}\n@@hold gate\n{DONE}"), json!({}));
    assert_eq!(
        project.tool(&coordinator, "worker_start", json!({ "task": task, "agent": "scripted" }))["state"],
        "ready"
    );
    project.until(|shown| (shown["dispatches"][0]["summary"] == "halfway").then_some(()));
    assert_eq!((project.told(&coordinator).len(), &project.show()["mail"]), (2, &json!([])));

    project.sandbox.open_gate("gate");
    assert_mentions(&json!(project.until_told(&coordinator, 3)[2]), "ended as completed.\\n> done");
}

#[test]
fn the_scheduler_spends_none_of_the_coordinator_s_turns() {
    let (project, coordinator) = Project::coordinated(json!({}));
    project.task(&writes("a.txt"), json!({}));
    project.schedule(json!({}));
    assert_eq!((&project.until_run_is("completed")["mail"], project.told(&coordinator).len()), (&json!([]), 1));
}

#[test]
fn a_question_goes_to_the_coordinator_and_its_reply_comes_back_as_a_turn() {
    let (project, coordinator) = Project::coordinated(json!({}));
    let (task, key) =
        project.worker(&format!("Cart\n@@later {DONE}\n@@mcp ask {{\"text\":\"Which currency?\"}}"), json!({}));
    assert_mentions(&json!(project.until_told(&coordinator, 2)[1]), "> Which currency?");
    // The coordinator has ended its turn without replying, so the user sees it too.
    let question = project.call("inbox", json!({}))["questions"][0]["id"].take();
    assert_eq!(project.until_told(&key, 1).len(), 1);

    project.tool(&coordinator, "reply", json!({ "id": question, "text": "Euros" }));
    project.until_attempt_is(&task, "completed");
    assert_eq!(
        project.told(&key)[1],
        format!("A reply from {coordinator} to your question {}:\n\n> Euros", text(&question))
    );
    assert_eq!(project.refusal("reply", json!({ "id": question, "text": "Pounds" }))["code"], "invalid_state");
}

#[test]
fn a_worker_waits_on_a_gate_and_its_work_does_not_merge_before_the_decision() {
    let project = Project::new();
    let gate = r#"@@mcp gate_create {"question":"Drop the table?","options":["Yes","No"]}"#;
    let (task, key) = project.worker(&format!("{}\n{gate}", writes("a.txt")), json!({}));
    project.until_told(&key, 1);
    let gate = project.call("inbox", json!({}))["gates"][0].take();
    assert_eq!((text(&gate["task"]), &gate["options"]), (&*task, &json!(["Yes", "No"])));
    assert_eq!(project.dispatch_of(&task)["state"], "reported");

    project.call("gateResolve", json!({ "gate": gate["id"], "resolution": "No" }));
    project.until_attempt_is(&task, "completed");
    assert_mentions(&json!(project.told(&key)[1]), "> Decision: No");
}

#[test]
fn a_gate_blocks_a_task_and_its_decision_is_in_the_preamble() {
    let project = Project::new();
    let task = project.task(&writes("a.txt"), json!({}));
    let gate = project.call("gateCreate", json!({ "task": task, "question": "Which currency?" }))["gate"]["id"].take();
    project.schedule(json!({}));
    assert_eq!((project.statuses(), &project.show()["run"]["status"]), (vec!["blocked".to_owned()], &json!("blocked")));

    project.call("gateResolve", json!({ "gate": gate, "resolution": "Euros" }));
    let worker = project.until_run_is("completed")["dispatches"][0]["to"].take();
    assert_mentions(&json!(project.told(text(&worker))), "> Decision: Euros");
}
