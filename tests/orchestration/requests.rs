use crate::*;

fn with_id(project: &Project, id: &str, method: &str, params: Value) -> Value {
    let envelope = json!({ "orchestrationRequestId": id, "orchestrationContractVersion": 1 });
    let mut reply = project.engine.begin_with(&format!("orchestration.{method}"), params, envelope).outcome().unwrap();
    reply.as_object_mut().unwrap().remove("id");
    reply
}

#[test]
fn a_repeat_gets_the_first_answer_and_does_nothing_even_after_a_crash() {
    let mut project = Project::new();
    let task = project.task(BUSY, json!({}));
    let calls = [
        ("runCreate", json!({ "objective": "Again", "cwd": project.repository })),
        ("taskCreate", json!({ "run": project.run, "spec": "Once" })),
        ("workerStart", json!({ "task": task, "agent": "scripted" })),
        ("taskUpdate", json!({ "task": task, "status": "ready" })),
        ("send", json!({ "to": "user", "text": "Hello" })),
    ];
    let call_all = |project: &Project| calls.clone().map(|(method, params)| with_id(project, method, method, params));
    let first = call_all(&project);
    assert_eq!((text(&first[2]["result"]["state"]), text(&first[3]["error"]["code"])), ("ready", "invalid_transition"));
    project.mark(&task, "failed");

    assert_eq!(call_all(&project), first);
    project = project.relaunch(Engine::kill, None);
    assert_eq!(call_all(&project), first);
    assert_eq!(project.statuses(), ["failed", "ready"]);
    assert_eq!(list(&project.call("runList", json!({}))["runs"]).len(), 2);
    assert_eq!(list(&project.call("mailList", json!({}))["mail"]).len(), 1);
    assert_eq!(project.sandbox.sh(&project.repository, "git branch --list '*again*' | wc -l").trim(), "1");
}

#[test]
fn the_same_id_with_other_parameters_is_a_mismatch() {
    let project = Project::new();
    with_id(&project, "id", "taskCreate", json!({ "run": project.run, "spec": "One" }));
    for (method, params) in
        [("taskCreate", json!({ "run": project.run, "spec": "Two" })), ("runCancel", json!({ "run": project.run }))]
    {
        assert_eq!(with_id(&project, "id", method, params)["error"]["code"], "request_mismatch");
    }
    assert_eq!(project.statuses(), ["ready"]);
}

#[test]
fn repeats_that_race_start_one_worker_and_share_its_receipt() {
    let project = Project::new();
    let params = json!({ "task": project.task(BUSY, json!({})), "agent": "scripted" });
    let begin = || {
        project.engine.begin_with(
            "orchestration.workerStart",
            params.clone(),
            json!({ "orchestrationRequestId": "id" }),
        )
    };
    let receipts = [(); 10].map(|()| begin()).map(|call| call.result());
    assert!(receipts.iter().all(|receipt| *receipt == receipts[0] && receipt["state"] == "ready"));
    assert_eq!(project.sandbox.agent_pids().len(), 1);
}
