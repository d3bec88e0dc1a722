//! After a crash a team carries on, and after a quit its run is paused.

use coppice_testkit::{Engine, json};

use crate::{BUSY, CLAIM, Crew, IDLE, REPORT, assert_mentions, member, sandbox};

#[test]
fn after_a_crash_no_message_is_lost_or_silently_repeated() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &[IDLE, BUSY, IDLE])]);
    crew.send("worker", "Read long ago");
    crew.until_said("worker", "Nothing");
    crew.send("worker", "In the turn");
    crew.until_said("worker", "Working");
    crew.send("worker", "Waiting");
    let crew = crew.relaunch(Engine::kill, None);
    let next = crew.until_told("worker", "> Waiting");
    assert_mentions(
        next.as_str(),
        "(sent again, as the turn that carried it was cut off or refused):\n\n> In the turn",
    );
    assert_mentions(next.as_str(), "Mail from user:\n\n> Waiting");
    assert!(!next.contains("Read long ago"), "{next}");
    assert_eq!((&crew.until_quiet()["messages"], crew.told("worker").len()), (&json!(3), 3));
}

#[test]
fn a_lead_and_a_member_with_a_task_each_get_one_continuation() {
    let works = format!("{CLAIM}\n@@write cart.txt x\n{BUSY}");
    let crew = Crew::create(sandbox("", &[("lead", &[BUSY, IDLE]), ("worker", &[&works, REPORT])]));
    crew.task("Write the cart", json!({}));
    ["lead", "worker"].iter().for_each(|name| crew.until_said(name, "Working"));
    let crew = crew.relaunch(Engine::kill, None);
    assert_mentions(crew.until_told("lead", "this is a continuation"), "Mend the cart");
    assert_mentions(crew.until_told("worker", "this is a continuation"), "Write the cart");
    crew.until_told("lead", "ended as completed");
    assert_eq!(crew.told("worker").len(), 2);
}

#[test]
fn creating_finishing_and_deleting_are_carried_through() {
    for point in ["start.recorded", "start.ready", "team.member_started", "team.stopped", "team.member_archived"] {
        let sandbox = sandbox("", &[("lead", &[REPORT]), ("worker", &[IDLE])]);
        let (repository, mut engine) = (sandbox.repository("shop", &[]), sandbox.start_failing_at(point));
        engine.begin("teams.create", json!({ "name": "crew", "cwd": repository, "objective": "Mend" })).outcome();
        if point == "team.member_archived" {
            let id = engine.event("team.changed", |data| data["status"] == "finished")["teamRunId"].take();
            engine.begin("teams.delete", json!({ "teamRunId": id })).outcome();
        }
        assert!(!engine.exit_status().success(), "{point}");
        let engine = sandbox.start();
        let teams = rusqlite::Connection::open(sandbox.home.join("coppice.db")).unwrap();
        let (id, run) = teams.query_row("SELECT id, run FROM teams", [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
        let crew = Crew { engine, id, run, repository, sandbox };
        let (end, tabs) = if point == "team.member_archived" { ("deleted", 0) } else { ("finished", 2) };
        crew.until_it_is(end);
        assert_eq!(crew.count("tabs.list", "tabs"), tabs, "{point}");
    }
}

#[test]
fn after_a_quit_its_run_is_paused_until_it_is_resumed() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &[BUSY, IDLE])]);
    crew.send("worker", "Work");
    crew.until_said("worker", "Working");
    let crew = crew.relaunch(Engine::quit, None);
    crew.send("lead", "Hello");
    let paused = crew.tell("get");
    assert_eq!((&paused["status"], &crew.show_run()["run"]["status"]), (&json!("active"), &json!("paused")));
    assert_eq!((&member(&paused, "worker")["status"], crew.sandbox.agent_pids().len()), (&json!("idle"), 2));
    crew.tell("resume");
    crew.until_told("worker", "sent again");
    crew.until_told("lead", "> Hello");
}
