use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::*;

#[test]
fn a_task_follows_its_dependencies() {
    let project = Project::new();
    let [a, b] = ["A", "B"].map(|spec| project.task(spec, json!({})));
    project.task("C", json!({ "deps": [a, b, a] }));
    for (task, status, then) in [
        (&a, "completed", ["completed", "ready", "pending"]),
        (&b, "failed", ["completed", "failed", "blocked"]),
        (&b, "ready", ["completed", "ready", "pending"]),
        (&b, "completed", ["completed", "completed", "ready"]),
    ] {
        project.mark(task, status);
        assert_eq!(project.statuses(), then);
    }
    let late = project.call("taskCreate", json!({ "run": project.run, "spec": "D", "deps": [a] }));
    assert_eq!(late["task"]["status"], "ready");
}

#[test]
fn cycles_unknown_dependencies_and_illegal_changes_are_refused_by_name() {
    let project = Project::new();
    let a = project.task("A", json!({}));
    let b = project.task("B", json!({ "deps": [a] }));
    let c = project.task("C", json!({ "deps": [b] }));
    let cycle = project.refusal("taskEdit", json!({ "task": a, "deps": [c] }));
    assert_eq!((text(&cycle["code"]), &cycle["data"]["cycle"]), ("dependency_cycle", &json!([a, c, b, a])));
    assert_eq!(project.refusal("taskEdit", json!({ "task": a, "deps": [a] }))["code"], "dependency_cycle");

    let elsewhere =
        project.call("runCreate", json!({ "objective": "Other", "cwd": project.repository }))["run"]["id"].take();
    for (run, dep) in [(json!(project.run), "task_x"), (elsewhere, &a)] {
        let unknown = project.refusal("taskCreate", json!({ "run": run, "spec": "D", "deps": [dep] }));
        assert_eq!((text(&unknown["code"]), text(&unknown["data"]["taskId"])), ("task_not_found", dep));
    }
    project.mark(&a, "completed");
    for (task, from, to) in
        [(&a, "completed", "ready"), (&a, "completed", "failed"), (&c, "pending", "ready"), (&b, "ready", "dispatched")]
    {
        let illegal = project.refusal("taskUpdate", json!({ "task": task, "status": to }));
        assert_eq!(
            (text(&illegal["code"]), text(&illegal["message"])),
            ("invalid_transition", &*format!("Task {task} cannot go from {from} to {to}."))
        );
    }
    assert_eq!(project.statuses(), ["completed", "ready", "pending"]);
}

/// Checks each task's status against its dependencies and gates, and the run's counts against its tasks.
fn assert_consistent(shown: &Value) {
    let tasks = list(&shown["tasks"]);
    for task in tasks.iter().filter(|task| !["completed", "failed"].contains(&text(&task["status"]))) {
        let status_of = |id: &Value| text(&tasks.iter().find(|other| other["id"] == *id).unwrap()["status"]);
        let deps: Vec<_> = list(&task["deps"]).iter().map(status_of).collect();
        let gated = list(&shown["gates"]).iter().any(|gate| gate["task"] == task["id"] && gate["resolution"].is_null());
        let unmet = if deps.iter().all(|status| *status == "completed") { "ready" } else { "pending" };
        assert_eq!(task["status"], if gated || deps.contains(&"failed") { "blocked" } else { unmet }, "{shown:#}");
    }
    for (status, count) in shown["run"]["counts"].as_object().unwrap() {
        assert_eq!(*count, tasks.iter().filter(|task| task["status"] == **status).count(), "{shown:#}");
    }
}

#[test]
fn any_sequence_of_changes_leaves_statuses_that_follow_from_the_graph() {
    let project = Project::new();
    let steps = prop::collection::vec((0..9, any::<[prop::sample::Index; 3]>()), 40);
    let config = Config { cases: 12, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() };
    let checked = TestRunner::new(config).run(&steps, |steps| {
        let run =
            project.call("runCreate", json!({ "objective": "Random", "cwd": project.repository }))["run"]["id"].take();
        for (kind, picks) in steps {
            let shown = project.call("runShow", json!({ "run": run }));
            assert_consistent(&shown);
            let pick = |field: &str, index: usize| {
                Some(list(&shown[field])).filter(|all| !all.is_empty()).map(|all| &picks[index].get(all)["id"])
            };
            let (task, deps) =
                (pick("tasks", 0), [pick("tasks", 1), pick("tasks", 2)].into_iter().flatten().collect::<Vec<_>>());
            let (method, params) = match kind {
                0 | 1 => ("taskCreate", json!({ "run": run, "spec": "Task", "deps": deps })),
                2..=4 => (
                    "taskUpdate",
                    json!({ "task": task, "status": (["completed", "failed", "ready"][kind as usize - 2]) }),
                ),
                5 => ("taskEdit", json!({ "task": task, "deps": deps })),
                6 => ("taskRemove", json!({ "task": task })),
                7 => ("gateCreate", json!({ "task": task, "question": "Go on?" })),
                _ => ("gateResolve", json!({ "gate": pick("gates", 0), "resolution": "Yes" })),
            };
            let reply = project.engine.begin(&format!("orchestration.{method}"), params).outcome().unwrap();
            assert_ne!(reply["error"]["code"], "runtime_error", "{reply}");
        }
        Ok(())
    });
    checked.unwrap();
}
