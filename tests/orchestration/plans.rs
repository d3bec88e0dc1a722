use coppice_testkit::write;

use crate::*;

const EXAMPLE: &str = include_str!("../../examples/plan.toml");

fn plan_run(project: &Project, plan: &str) -> (Option<i32>, String) {
    write(project.repository.join("plan.toml"), plan);
    let mut command = project.sandbox.coppice();
    let ran = command
        .args(["plan", "run", "plan.toml", "-a", "scripted", "-j", "1"])
        .current_dir(&project.repository)
        .output()
        .unwrap();
    (ran.status.code(), String::from_utf8([ran.stderr, ran.stdout].concat()).unwrap())
}

#[test]
fn the_example_plan_loads_as_a_diamond_however_it_was_saved() {
    let project = Project::new();
    for plan in [EXAMPLE.to_owned(), format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"))] {
        let loaded = project.call("runLoad", json!({ "plan": plan, "cwd": project.repository }));
        let tasks = project.call("taskList", json!({ "run": loaded["run"]["id"] }))["tasks"].take();
        assert_eq!(
            each(&tasks, "title"),
            ["Map the code", "Explain the build", "Explain the tests", "Tie the guide together"]
        );
        assert_eq!(tasks[3]["deps"], json!([loaded["tasks"]["build"], loaded["tasks"]["tests"]]));
        assert!(!tasks.to_string().contains("\\r"));
    }
}

#[test]
fn plan_run_shows_each_step_and_succeeds_only_when_the_run_completes() {
    let project = Project::new();
    let task = |name: &str, spec: &str, deps: &str| {
        format!("[[tasks]]\nname = '{name}'\ndeps = [{deps}]\nspec = {}\n", json!(spec))
    };
    let (status, printed) = plan_run(
        &project,
        &format!("objective = 'Two'\n{}{}", task("b", &writes("b"), "'a'"), task("a", &writes("a"), "")),
    );
    let steps: Vec<_> = printed.lines().filter(|line| !line.ends_with("working")).collect();
    let wanted =
        ["[0/2] Write a: starting", "[0/2] Write a: merging", "[1/2] Write a: completed", "[1/2] Write b: starting"];
    assert_eq!((status, &steps[..4]), (Some(0), &wanted[..]), "{printed}");
    assert!(
        printed.contains("\"Two\" is completed: 2/2 tasks") && printed.ends_with("Its work is on coppice/run-two.\n"),
        "{printed}"
    );

    let (status, printed) =
        plan_run(&project, &format!("objective = 'Lost'\n{}", task("a", "Cart\n@@fail Out of ideas", "")));
    assert_eq!((status, printed.matches("[0/1] Cart: failed\n    Out of ideas").count()), (Some(1), 3), "{printed}");
}

#[test]
fn a_mistake_in_a_plan_is_named_and_makes_no_run() {
    let project = Project::new();
    for (from, to, named) in [
        ("name = \"map\"", "name = \"map\"\ndeps = [\"index\"]", "cycle: map -> index -> build -> map"),
        ("[\"build\", \"tests\"]", "[\"biuld\"]", "\"index\" depends on \"biuld\""),
        ("name = \"tests\"", "name = \"build\"", "Two tasks are named \"build\""),
        ("max_parallel", "max_paralel", "line 4"),
        ("name = \"map\"", "name = \"map\"\nagent = \"nobody\"", "The task \"map\": Agent not found: nobody"),
    ] {
        let (status, printed) = plan_run(&project, &EXAMPLE.replace(from, to));
        assert!(status == Some(1) && printed.starts_with("error: plan.toml: ") && printed.contains(named), "{printed}");
    }
    assert_eq!(list(&project.call("runList", json!({}))["runs"]).len(), 1);
}

#[test]
fn a_coordinator_plans_and_no_worker_starts_until_the_user_says_so() {
    let mut project = Project::new();
    let objective = "Build the cart\n@@find task_create";
    let run = project
        .call("runPlan", json!({ "objective": objective, "cwd": project.repository, "agent": "scripted" }))["run"]
        .take();
    let key = text(&run["coordinator"]);
    (project.run, project.branch) = (text(&run["id"]).into(), text(&run["branch"]).into());
    assert_eq!(project.until_told(key, 1), [objective]);
    assert_eq!(project.engine.history(key)[1]["text"], "found");

    let task =
        project.tool(key, "task_create", json!({ "run": run["id"], "spec": writes("a.txt") }))["task"]["id"].take();
    assert_eq!(
        project.tool(key, "worker_start", json!({ "task": task, "agent": "scripted" }))["code"],
        "invalid_state"
    );
    project.call("taskEdit", json!({ "task": task, "spec": writes("b.txt") }));
    project.schedule(json!({}));
    project.until_run_is("completed");
    assert_eq!(project.files_on_branch(), "README.md b.txt");
}

#[test]
fn a_coordinator_that_cannot_start_leaves_the_objective_as_a_draft_and_no_run() {
    let project = Project::new();
    project.sandbox.open_gate("fail-handshake");
    let error = project
        .refusal("runPlan", json!({ "objective": "Build the cart", "cwd": project.repository, "agent": "scripted" }));
    assert_eq!(error["code"], "start_failed");
    assert_eq!(each(&project.engine.call("drafts.list", json!({}))["drafts"], "text"), ["Build the cart"]);
    assert_eq!(list(&project.call("runList", json!({}))["runs"]).len(), 1);
    assert_eq!(project.sandbox.sh(&project.repository, "git branch --list '*cart*'"), "");
}
