//! The one document, and its transitions.

use coppice_testkit::{Engine, Value, each, json, list, text, write};

use crate::{Crew, IDLE, assert_mentions, member, sandbox};

const PAIR: &[(&str, &[&str])] = &[("lead", &[IDLE]), ("worker", &[IDLE])];

fn store(crew: &Crew) -> rusqlite::Connection {
    rusqlite::Connection::open(crew.sandbox.home.join("coppice.db")).unwrap()
}

/// `state` is an SQL expression for the new document.
fn rewrite(crew: &Crew, id: &str, state: &str) {
    assert_eq!(store(crew).execute(&format!("UPDATE teams SET state = {state} WHERE id = ?1"), [id]).unwrap(), 1);
}

#[test]
fn a_team_is_first_stored_as_creating() {
    let crew = Crew::create(sandbox("", PAIR));
    let team = crew.engine.call("teams.create", crew.params(json!({})));
    assert_eq!(text(&team["teamRunId"]).split('-').map(str::len).collect::<Vec<_>>(), [8, 4, 4, 4, 12]);
    assert_eq!(
        (&team["status"], &team["teamName"], &team["scope"]),
        (&json!("creating"), &json!("crew"), &json!("user"))
    );
    assert_eq!(team.get("leadSessionId"), None);
    let bounds = json!({
        "maxMembers": 8, "maxParallelMembers": 4, "maxMessagesPerRun": 10_000, "maxWallClockMinutes": 120.0, "maxMemberTurns": 500
    });
    assert_eq!(team["bounds"], bounds);
    assert_eq!(each(&team["members"], "agentType"), ["leader", "general-purpose"]);
    for member in list(&team["members"]) {
        assert_eq!((&member["status"], &member["pendingInjectedMessageIds"]), (&json!("pending"), &json!([])));
    }
}

#[test]
fn only_the_listed_transitions_happen_and_any_other_changes_nothing() {
    let sandbox = sandbox("", &[("lead", &[IDLE]), ("worker", &[crate::BUSY])]);
    let config = std::fs::read_to_string(sandbox.home.join("config.toml")).unwrap();
    write(sandbox.home.join("config.toml"), config.replace("\"--no-steer\"", "\"--hold-handshake\",\"go\""));
    let crew = Crew::create(sandbox);
    let refuses = |methods: &[&str]| {
        for method in methods {
            let before = crew.tell("get")["status"].take();
            assert_eq!(crew.refusal(method), "invalid_transition", "{method} when {before}");
            assert_eq!(crew.tell("get")["status"], before);
        }
    };
    refuses(&["shutdown"]);
    crew.sandbox.open_gate("go");
    crew.until_quiet();
    refuses(&["resume"]);
    crew.engine.call("sessions.delete", json!({ "key": crew.key("lead") }));
    assert_eq!(crew.tell("get")["status"], "orphaned");
    refuses(&["shutdown"]);
    assert_eq!(crew.tell("resume")["status"], "active");
    crew.send("worker", "Work");
    crew.until_said("worker", "Working");
    assert_eq!(crew.tell("shutdown")["status"], "shutdown_requested");
    refuses(&["shutdown", "resume"]);
    crew.engine.call("chat.abort", json!({ "sessionKey": crew.key("worker") }));
    assert_eq!(crew.until_it_is("finished")["reason"], "You shut it down.");
    refuses(&["shutdown", "resume"]);
    assert_eq!(crew.tell("delete")["status"], "deleted");
    let deleted = crew.tell("get");
    refuses(&["shutdown", "resume", "delete"]);
    assert_eq!(crew.tell("get"), deleted);

    let changes = crew.engine.events().into_iter().filter(|event| event["event"] == "team.changed");
    let mut statuses: Vec<_> = changes.map(|mut event| event["data"]["status"].take()).collect();
    statuses.dedup();
    assert_eq!(
        statuses,
        ["creating", "active", "orphaned", "active", "shutdown_requested", "finished", "deleting", "deleted"]
    );
    assert_eq!((crew.count("teams.list", "teams"), crew.refusal("get")), (0, json!("not_found")));
}

#[test]
fn a_write_that_a_crash_cuts_off_is_never_seen() {
    let crew = Crew::at_rest("", PAIR).relaunch(Engine::kill, Some("team.written"));
    let before = crew.tell("get");
    assert_eq!(crew.engine.begin("teams.shutdown", json!({ "teamRunId": crew.id })).outcome(), None);
    assert_eq!(crew.relaunch(Engine::kill, None).tell("get"), before);
}

#[test]
fn a_malformed_state_is_refused_skipped_and_can_be_deleted() {
    let first = Crew::at_rest("", PAIR);
    let mut ids = vec![first.id.clone()];
    let mut crew = first;
    for broken in
        ["'{\"teamRunId\":'", "json_set(state, '$.status', 'asleep')", "json_set(state, '$.members', json('[]'))"]
    {
        crew = crew.another(json!({}));
        crew.until_quiet();
        let (bad, worker) = (crew.id.clone(), crew.key("worker"));
        rewrite(&crew, &bad, broken);
        assert_eq!([crew.refusal("get"), crew.refusal("shutdown")], ["team_state_invalid"; 2]);
        assert_eq!(crew.engine.ask(&worker, "Still there?"), ["Nothing to do"]);

        crew = crew.another(json!({}));
        ids.push(crew.id.clone());
        assert_eq!(each(&crew.engine.call("teams.list", json!({}))["teams"], "teamRunId"), ids);
        coppice_testkit::eventually("it is logged", || {
            crew.sandbox.sh(&crew.sandbox.home, "cat logs/*").contains(&bad)
        });
        assert_eq!(crew.engine.call("teams.delete", json!({ "teamRunId": bad }))["status"], "deleted");
        assert_mentions(crew.engine.call("sessions.list", json!({ "archived": true })), &worker);
    }
    let row = json!({ "teamRunId": ids[0], "teamName": "crew", "status": "active", "memberCount": 2, "scope": "user" });
    assert_eq!(crew.engine.call("teams.list", json!({}))["teams"][0], row);
}

#[test]
fn a_field_that_is_not_known_loads_and_is_not_carried_on() {
    let crew = Crew::at_rest("", PAIR);
    rewrite(&crew, &crew.id, "json_set(state, '$.members[1].delegateTaskCallsUsed', 3)");
    assert_eq!(member(&crew.tell("get"), "worker").get("delegateTaskCallsUsed"), None);
    crew.tell("shutdown");
    let stored: String = store(&crew).query_row("SELECT state FROM teams", [], |row| row.get(0)).unwrap();
    assert!(!stored.contains("delegateTaskCallsUsed"));
}

#[test]
fn listing_clears_what_a_cleanup_left_and_archives_the_work() {
    let cases = [("deleted", 0, true), ("deleting", 61_000, true), ("deleting", 0, false)];
    for (status, age, is_cleared) in cases {
        let crew = Crew::at_rest("", PAIR);
        let worker = crew.engine.session(&crew.key("worker"));
        let notes = std::path::Path::new(text(&worker["spawnedCwd"])).join("notes.txt");
        write(&notes, "unfinished");
        crew.tell("shutdown");
        crew.until_it_is("finished");
        let left = format!("json_set(state, '$.status', '{status}', '$.updatedAt', state ->> 'updatedAt' - {age})");
        rewrite(&crew, &crew.id, &left);
        assert_eq!(crew.count("teams.list", "teams") == 0, is_cleared, "{status} for {age} ms");
        assert_eq!((crew.count("tabs.list", "tabs") == 0, notes.exists()), (is_cleared, !is_cleared));
        crew.engine.call("sessions.restore", json!({ "key": worker["key"] }));
        assert_eq!(std::fs::read_to_string(notes).unwrap(), "unfinished");
    }
}

#[test]
fn deleting_a_team_that_is_being_created_leaves_nothing() {
    let sandbox = sandbox("", PAIR);
    let config = std::fs::read_to_string(sandbox.home.join("config.toml")).unwrap();
    write(sandbox.home.join("config.toml"), config.replace("\"--no-steer\"", "\"--hold-handshake\",\"never\""));
    let crew = Crew::create(sandbox);
    coppice_testkit::eventually("an agent runs", || !crew.sandbox.agent_pids().is_empty());
    assert_eq!(crew.tell("delete")["status"], "deleted");
    crew.until_no_agent_runs();
    let snapshot = crew.engine.call("engine.snapshot", json!({}));
    assert_eq!([&snapshot["tabs"], &snapshot["sessions"], &snapshot["drafts"]], [&Value::Array(Vec::new()); 3]);
}
