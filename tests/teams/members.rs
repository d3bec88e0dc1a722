//! Starting, failing, and losing the lead.

use coppice_testkit::{each, json, list, text, write};

use crate::{CLAIM, Crew, IDLE, REPORT, assert_mentions, member, sandbox, script};

#[test]
fn each_member_is_a_session_in_its_own_worktree_and_only_the_lead_is_prompted() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("one", &[IDLE]), ("two", &[IDLE])]);
    let team = crew.tell("get");
    assert_eq!(each(&team["members"], "status"), ["idle"; 3]);
    assert_eq!(team["leadSessionId"], crew.key("lead"));
    let sessions = crew.engine.call("sessions.list", json!({}))["sessions"].take();
    assert_eq!(std::collections::BTreeSet::from_iter(each(&sessions, "spawnedCwd")).len(), 3);
    assert_eq!((crew.count("worktrees.list", "worktrees"), crew.told("one").len()), (3, 0));

    let told = crew.told("lead");
    for words in ["You are lead", &crew.run, "- two (two): \"Be two.\"", "Be lead.", "Mend the cart"] {
        assert_mentions(told[0].as_str(), words);
    }
    assert!(told.len() == 2 && told[1].starts_with("Nobody in the team is working"), "{told:?}");
    let notices = crew.engine.call("notices.list", json!({}));
    assert_eq!(each(&notices["notices"], "title"), ["A team needs you: Mend the cart"]);
}

#[test]
fn a_member_that_does_not_start_fails_the_team_and_leaves_no_tab() {
    let sandbox = sandbox(
        "max_parallel_members = 1",
        &[("lead", &[IDLE]), ("one", &[IDLE]), ("broken", &[IDLE]), ("last", &[IDLE])],
    );
    let config = std::fs::read_to_string(sandbox.home.join("config.toml")).unwrap();
    write(
        sandbox.home.join("config.toml"),
        config.replace("\"broken\",\"--no-steer\"", "\"broken\",\"--fail-handshake\""),
    );
    let crew = Crew::create(sandbox);
    let failed = crew.until_it_is("failed");
    assert_mentions(failed["reason"].clone(), "broken did not start");
    assert_mentions(failed["reason"].clone(), "scripted handshake failure");
    assert_eq!((crew.count("tabs.list", "tabs"), crew.count("sessions.list", "sessions")), (0, 0));
    assert_eq!(crew.sandbox.agent_pids().len(), 3);
    crew.until_no_agent_runs();
    let crew = crew.relaunch(coppice_testkit::Engine::kill, None);
    assert_eq!((crew.count("tabs.list", "tabs"), crew.refusal("resume")), (0, json!("invalid_transition")));
    assert_eq!(crew.tell("delete")["status"], "deleted");
}

#[test]
fn a_member_that_dies_is_errored_its_claim_is_released_and_the_lead_is_told() {
    let finishes = format!("{CLAIM}\n@@write cart.txt x\n{REPORT}");
    let crew = Crew::at_rest(
        "",
        &[("lead", &[IDLE]), ("frail", &[&format!("{CLAIM}\n@@crash"), IDLE]), ("sound", &[&finishes])],
    );
    crew.task("Cart", json!({}));
    assert_mentions(crew.until_told("lead", "frail has stopped with an error"), "is released");
    crew.until(|_| crew.show_run()["run"]["counts"]["completed"] == 1);
    assert_eq!(each(&crew.show_run()["dispatches"], "status"), ["released", "completed"]);
    assert_eq!(member(&crew.tell("get"), "frail")["status"], "errored");

    crew.send("frail", "Are you back?");
    assert_eq!(crew.until_member_is("frail", "idle").get("problem"), None);
}

#[test]
fn deleting_a_members_session_is_an_error_that_a_restore_undoes() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &[IDLE])]);
    let key = json!({ "key": crew.key("worker") });
    crew.engine.call("sessions.delete", key.clone());
    crew.until_told("lead", "Its session was deleted");
    assert_eq!(crew.engine.refusal("orchestration.send", json!({ "to": "worker", "text": "x" }))["code"], "not_found");
    crew.engine.call("sessions.restore", key);
    assert_eq!(member(&crew.tell("get"), "worker")["status"], "idle");
}

#[test]
fn an_orphaned_team_waits_and_its_new_lead_gets_the_old_ones_mail() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &[IDLE])]);
    script(&crew.sandbox, "lead", &[crate::BUSY, IDLE]);
    let old = crew.key("lead");
    crew.send("lead", "Keep busy");
    crew.until_said("lead", "Working");
    crew.send("lead", "Before the delete");
    crew.engine.call("sessions.delete", json!({ "key": old }));
    let waiting = [crew.send("lead", "After the delete"), crew.send("worker", "Held back")];
    let orphaned = crew.tell("get");
    assert_eq!((&orphaned["status"], orphaned.get("leadSessionId")), (&json!("orphaned"), None));
    assert_eq!(list(&member(&orphaned, "lead")["pendingInjectedMessageIds"])[1], waiting[0]);
    assert_eq!(member(&orphaned, "worker")["pendingInjectedMessageIds"], json!([waiting[1]]));
    assert_eq!(crew.engine.refusal("orchestration.runResume", json!({ "run": crew.run }))["code"], "invalid_state");

    let resumed = crew.tell("resume");
    assert!(resumed["status"] == "active" && text(&resumed["leadSessionId"]) != old, "{resumed}");
    let first = crew.until_told("lead", "You are lead");
    assert!(first.contains("> Before the delete") && first.contains("> After the delete"), "{first}");
    crew.until_told("worker", "> Held back");
}

#[test]
fn an_existing_session_can_lead_and_stays_when_the_team_is_deleted() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &[IDLE])]);
    crew.tell("delete");
    let mine = crew.engine.create_session(&crew.repository, json!({}));
    let elsewhere = crew.engine.create_session(&crew.sandbox.repository("other", &[]), json!({}));
    let refusal =
        |crew: &Crew, key: &str| crew.engine.refusal("teams.create", crew.params(json!({ "leadSessionId": key })));
    assert_eq!(refusal(&crew, &elsewhere)["code"], "invalid_params");

    let crew = crew.another(json!({ "leadSessionId": mine }));
    let team = crew.until_quiet();
    assert_eq!((text(&team["leadSessionId"]), &member(&team, "lead")["agent"]), (mine.as_str(), &json!("scripted")));
    assert_mentions(crew.told("lead").remove(0), "Mend the cart");
    assert_eq!(refusal(&crew, &mine)["code"], "invalid_state");
    crew.tell("delete");
    assert_eq!(each(&crew.engine.call("tabs.list", json!({}))["tabs"], "sessionKey"), [&mine, &elsewhere]);
    assert_eq!(crew.engine.ask(&mine, "@@say Mine again"), ["Mine again"]);
    assert_eq!(crew.sandbox.sh(&crew.repository, "git branch --list 'coppice/run-*' | wc -l"), "2");
}
