//! Claims, and work that reaches the team's branch.

use coppice_testkit::{Value, each, json, text};

use crate::{CLAIM, Crew, IDLE, REPORT, assert_mentions, member, script};

fn does(command: &str) -> String {
    format!("{CLAIM}\n@@exec {command}\n{REPORT}")
}

#[test]
fn members_carry_tasks_to_one_branch_and_the_lead_ends_the_team() {
    let (first, second) = (does("echo one > one.txt"), does("cat one.txt > two.txt"));
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("one", &[&first]), ("two", &[&second])]);
    let one = crew.task("First", json!({ "check": "test -f one.txt" }));
    crew.task("Second", json!({ "deps": [one], "member": "TWO", "check": "test -s two.txt" }));
    assert_mentions(crew.until_told("lead", "(\"Second\") ended as completed"), "A result from the worker two");
    crew.until_quiet();
    assert_eq!((crew.told("one").len(), crew.told("two").len()), (1, 1));

    script(&crew.sandbox, "lead", &[REPORT]);
    crew.send("lead", "Is that all?");
    let finished = crew.until_it_is("finished");
    assert_eq!((&finished["ending"], &finished["summary"]), (&json!("done"), &json!("All done")));
    assert_eq!(each(&finished["members"], "status"), ["completed"; 3]);
    let run = crew.show_run()["run"].take();
    assert_eq!(run["status"], "completed");
    assert_eq!(
        crew.sandbox.sh(&crew.repository, &format!("git show {}:two.txt; git status -s", text(&run["branch"]))),
        "one"
    );
    crew.until_no_agent_runs();
}

#[test]
fn one_member_does_task_after_task_and_mends_a_failed_check() {
    let replies = [&does("echo a > a.txt"), &does("echo wrong > c.txt"), &format!("@@exec echo b > b.txt\n{REPORT}")];
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &replies.map(String::as_str))]);
    crew.task("A", json!({}));
    crew.task("B", json!({ "check": "cat b.txt" }));
    crew.until(|_| crew.show_run()["run"]["counts"]["completed"] == 2);
    assert_mentions(crew.told("worker").remove(2), "b.txt: No such file");
}

#[test]
fn of_many_claims_on_one_task_one_wins() {
    let names = ["lead", "a", "b", "c", "d"];
    let crew = Crew::at_rest("", &names.map(|name| (name, &[IDLE][..])));
    let (task, keys) = (crew.task("Cart", json!({})), names.map(|name| crew.key(name)));
    let claims =
        keys.each_ref().map(|key| crew.engine.begin("orchestration.taskClaim", json!({ "task": task, "from": key })));
    let outcomes = claims.map(|claim| claim.outcome().unwrap());
    let lost = outcomes.iter().filter(|outcome| outcome["error"]["code"] == "task_not_startable");
    assert_eq!((lost.count(), each(&crew.show_run()["dispatches"], "task").len()), (4, 1), "{outcomes:?}");
}

#[test]
fn a_task_that_a_member_passes_over_is_offered_to_the_next_and_to_none_twice() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("a", &[IDLE]), ("b", &[IDLE]), ("c", &[IDLE])]);
    let kept = crew.task("Review", json!({ "member": "c" }));
    crew.until_told("c", "task board");
    assert_eq!(
        crew.engine.refusal("orchestration.taskClaim", json!({ "task": kept, "from": crew.key("a") }))["code"],
        "forbidden"
    );
    assert_eq!(crew.until_quiet()["members"][1]["turns"], 0);
    crew.task("Anything", json!({}));
    let team = crew.until(|team| member(team, "c")["turns"] == 2 && team["needsUser"] == true);
    assert_eq!([&member(&team, "a")["turns"], &member(&team, "b")["turns"]], [1, 1]);
    let unknown = json!({ "run": crew.run, "spec": "x", "member": "nobody" });
    assert_eq!(crew.engine.refusal("orchestration.taskCreate", unknown)["code"], "not_found");
}

#[test]
fn a_member_knows_its_team_and_cannot_get_round_it() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &[IDLE])]);
    let task = crew.task("Cart", json!({ "member": "lead" }));
    let tool = |name: &str, arguments: Value| -> Value {
        script(&crew.sandbox, "worker", &[&format!("@@mcp {name} {arguments}")]);
        crew.engine.ask(&crew.key("worker"), "Go").remove(0).parse().unwrap()
    };
    let own = tool("team_show", json!({}));
    assert_eq!(
        (&own["you"], &own["objective"], text(&own["team"]["run"])),
        (&json!("worker"), &json!("Mend the cart"), crew.run.as_str())
    );
    assert_eq!(tool("task_claim", json!({}))["code"], "not_found");
    assert_eq!(tool("worker_start", json!({ "task": task, "agent": "scripted" }))["code"], "forbidden");
    assert_eq!(tool("run_create", json!({ "objective": "Mine", "cwd": crew.repository }))["code"], "forbidden");
    assert_eq!(tool("worker_done", json!({ "summary": "I say so" }))["code"], "forbidden");
    for (method, params) in [
        ("runStart", json!({ "run": crew.run, "agent": "scripted" })),
        ("runCancel", json!({ "run": crew.run })),
        ("runForget", json!({ "run": crew.run })),
    ] {
        assert_eq!(crew.engine.refusal(&format!("orchestration.{method}"), params)["code"], "invalid_state");
    }
    assert_eq!(crew.tell("get")["status"], "active");
}
