//! The bounds, and winding down.

use coppice_testkit::{Value, each, json, list};

use crate::{BUSY, CLAIM, Crew, IDLE, REPORT, assert_mentions, member, sandbox, sends};

fn running(team: &Value) -> usize {
    each(&team["members"], "status").into_iter().filter(|status| *status == "running").count()
}

#[test]
fn members_beyond_the_parallel_bound_wait_and_a_waiting_lead_blocks_nobody() {
    let waits = format!("{}\n@@hold never", sends("*", "Go"));
    let works: &[&str] = &["@@say Working\n@@hold go"];
    let members =
        [("lead", &[waits.as_str()][..]), ("a", works), ("b", works), ("c", works), ("d", works), ("e", works)];
    let crew = Crew::create(sandbox("max_parallel_members = 2", &members));
    let full = crew.until(|team| running(team) == 3);
    assert_eq!(list(&full["members"]).iter().filter(|member| member["turns"] == 0).count(), 3);
    crew.sandbox.open_gate("go");
    crew.until(|team| running(team) == 1 && list(&team["members"]).iter().all(|member| member["turns"] == 1));

    let (lead, mut at_once) = (crew.key("lead"), 0);
    for event in crew.engine.events().iter().filter(|event| event["data"]["sessionKey"] != lead) {
        at_once += i32::from(event["data"]["item"]["kind"] == "user") - i32::from(event["event"] == "turn.ended");
        assert!(at_once <= 2);
    }
}

fn ping_pong(settings: &str) -> Crew {
    let (ping, pong) = (sends("b", "Ping"), sends("a", "Pong"));
    let crew = Crew::at_rest(settings, &[("lead", &[IDLE]), ("a", &[&ping]), ("b", &[&pong]), ("c", &[IDLE])]);
    crew.send("a", "Begin");
    crew
}

#[test]
fn two_members_cannot_ping_pong_past_the_bound_on_messages() {
    let crew = ping_pong("max_messages_per_run = 6");
    let finished = crew.until_it_is("finished");
    assert_eq!(finished["reason"], "It reached its bound of 6 messages (max_messages_per_run).");
    assert_eq!(each(&crew.show_run()["mail"], "state"), ["delivered"; 6]);
    assert_eq!(each(&finished["members"], "status"), ["shutdown_approved"; 4]);
    crew.until_said("b", "limit_exceeded");
    assert_eq!(crew.engine.refusal("orchestration.send", json!({ "to": "a", "text": "x" }))["code"], "limit_exceeded");
}

#[test]
fn nor_past_the_bound_on_turns() {
    let crew = ping_pong("max_member_turns = 4");
    assert_mentions(crew.until_it_is("finished")["reason"].take(), "reached its bound of 4 turns");
    assert_eq!((crew.told("a").len(), crew.told("b").len()), (4, 4));
}

#[test]
fn nor_keep_a_third_from_its_turn() {
    let crew = ping_pong("max_parallel_members = 1");
    crew.until(|team| team["messages"].as_u64() > Some(3));
    crew.send("c", "And you");
    crew.until_told("c", "> And you");
}

#[test]
fn the_bound_on_time_stops_even_an_agent_that_ignores_everything() {
    let settings = "max_wall_clock_minutes = 0.05\nshutdown_grace_seconds = 1";
    let crew = Crew::create(sandbox(settings, &[("lead", &["@@say Working\n@@stall"]), ("worker", &[IDLE])]));
    let finished = crew.until_it_is("finished");
    assert_eq!(finished["reason"], "It reached its time bound of 0.05 minutes (max_wall_clock_minutes).");
    assert_eq!(each(&finished["members"], "status"), ["errored", "shutdown_approved"]);
    assert_mentions(member(&finished, "lead")["problem"].clone(), "grace period");
    crew.until_no_agent_runs();
}

#[test]
fn a_shutdown_asks_members_to_finish_and_merges_what_they_report() {
    let works = format!("{CLAIM}\n@@write cart.txt x\n@@say Working\n@@hold go");
    let members =
        [("lead", &[IDLE][..]), ("worker", &[&works, REPORT]), ("steered", &["@@say Working\n@@hold go", IDLE])];
    let crew = Crew::at_rest("shutdown_grace_seconds = 600", &members);
    crew.task("Cart", json!({ "member": "worker" }));
    crew.send("steered", "Work");
    ["worker", "steered"].iter().for_each(|name| crew.until_said(name, "Working"));
    assert_eq!(each(&crew.tell("shutdown")["members"], "status"), ["shutdown_approved", "running", "running"]);
    crew.until_told("steered", "The team is winding down. You shut it down.");
    crew.sandbox.open_gate("go");
    assert_eq!(each(&crew.until_it_is("finished")["members"], "status"), ["shutdown_approved"; 3]);
    assert_mentions(crew.told("worker").remove(1), "winding down");
    assert_eq!(crew.show_run()["run"]["counts"]["completed"], 1);
}

#[test]
fn a_member_that_is_stopped_keeps_its_work_and_loses_its_claim() {
    let works = format!("{CLAIM}\n@@write half.txt x\n{BUSY}");
    let crew = Crew::at_rest("shutdown_grace_seconds = 0", &[("lead", &[IDLE]), ("worker", &[&works])]);
    crew.task("Cart", json!({}));
    crew.until_said("worker", "Working");
    crew.tell("shutdown");
    crew.until_it_is("finished");
    assert_eq!(each(&crew.show_run()["dispatches"], "status"), ["released"]);
    let folder = crew.engine.session(&crew.key("worker"))["spawnedCwd"].take();
    assert_eq!(crew.sandbox.sh(coppice_testkit::text(&folder), "cat half.txt"), "x");
}

#[test]
fn a_lead_that_gives_up_does_not_complete_the_run() {
    let gives_up = r#"@@mcp worker_done {"summary":"No such cart","outcome":"failed"}"#;
    let crew = Crew::create(sandbox("", &[("lead", &[gives_up])]));
    assert_eq!(crew.until_it_is("finished")["ending"], "gave_up");
    assert_eq!(crew.show_run()["run"]["status"], "cancelled");
}
