use coppice_testkit::{Value, json};

use crate::{Crew, IDLE, assert_mentions, member, script, sends};

fn pending(crew: &Crew, name: &str) -> Value {
    member(&crew.tell("get"), name)["pendingInjectedMessageIds"].clone()
}

#[test]
fn members_write_to_one_another_by_name_or_to_everyone() {
    let writes = format!("{}\n{}\n{}", sends("Two", "For you"), sends("*", "For all"), sends("three", "For nobody"));
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("one", &[&writes, IDLE]), ("two", &[IDLE])]);
    crew.send("one", "Tell them");
    crew.until_told("lead", "Mail from one:\n\n> For all");
    crew.until_told("two", "> For all");
    crew.until_said("one", "Its team has lead, one, two.");
    let team = crew.until_quiet();
    let first = crew.told("two").remove(0);
    assert!(first.starts_with("You are two") && first.contains("Mail from one:\n\n> For you"), "{first}");
    assert_mentions(crew.told("one"), "Mail from user");
    assert_eq!((crew.told("one").len(), &team["messages"]), (1, &json!(3)));
}

#[test]
fn a_message_is_pending_until_the_turn_that_carries_it_is_accepted() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &["@@hold accept\n@@say Reading\n@@hold end", IDLE])]);
    let first = crew.send("worker", "First");
    crew.until_told("worker", "> First");
    let second = crew.send("worker", "Second");
    assert_eq!(pending(&crew, "worker"), json!([first, second]));
    crew.sandbox.open_gate("accept");
    crew.until_said("worker", "Reading");
    assert_eq!(pending(&crew, "worker"), json!([second]));
    crew.sandbox.open_gate("end");
    crew.until(|_| pending(&crew, "worker") == json!([]));
}

#[test]
fn a_message_whose_turn_is_rejected_stays_pending_and_goes_with_the_next() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &["@@reject no capacity", IDLE])]);
    let id = crew.send("worker", "First");
    crew.until_told("lead", "no capacity");
    crew.until_quiet();
    assert_eq!((pending(&crew, "worker"), crew.told("worker").len()), (json!([id]), 1));
    crew.send("worker", "Second");
    let again = crew.until_told("worker", "> Second");
    assert!(
        again.starts_with("You are worker") && again.contains("sent again") && again.contains("> First"),
        "{again}"
    );
}

#[test]
fn a_question_goes_to_the_lead_unless_it_names_another() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &[r#"@@mcp ask {"text":"Cents?"}"#, IDLE])]);
    crew.send("worker", "Go");
    crew.until_told("lead", "A question from worker");
    let id = crew.show_run()["mail"][1]["id"].take();
    script(&crew.sandbox, "lead", &[&format!("@@mcp reply {}", json!({ "id": id, "text": "Yes" }))]);
    crew.send("lead", "Answer it");
    assert_mentions(crew.until_told("worker", "A reply from lead"), "> Yes");
}

#[test]
fn two_teams_keep_their_mail_apart() {
    let first = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &[IDLE])]);
    let (id, outsider) = (first.id.clone(), first.key("worker"));
    let crew = first.another(json!({}));
    crew.until_quiet();
    assert_eq!(
        crew.engine.refusal("orchestration.send", json!({ "to": "worker", "text": "x" }))["code"],
        "invalid_params"
    );
    script(&crew.sandbox, "lead", &[&format!("{}\n{}", sends(&outsider, "Psst"), sends("worker", "Ours")), IDLE]);
    crew.engine.call("orchestration.send", json!({ "to": "lead", "text": "Go", "teamRunId": crew.id }));
    crew.until_told("worker", "> Ours");
    crew.until_said("lead", "forbidden");
    assert_eq!(crew.engine.call("teams.get", json!({ "teamRunId": id }))["messages"], 0);
}

#[test]
fn the_whole_timeline_can_be_read_in_pages() {
    let crew = Crew::at_rest("", &[("lead", &[IDLE]), ("worker", &[crate::BUSY])]);
    let sent: Vec<_> = (0..250).map(|number| crew.send("worker", &format!("Number {number}"))).collect();
    let page = |before: Option<&Value>| {
        let mail = crew.engine.call("orchestration.runMail", json!({ "run": crew.run, "before": before }));
        Vec::from_iter(coppice_testkit::list(&mail["mail"]).iter().map(|piece| piece["id"].clone()))
    };
    assert_eq!(page(None), sent[50..]);
    assert_eq!(page(Some(&sent[50])), sent[..50]);
    assert_eq!(page(Some(&sent[0])).len(), 0);
    let unknown = json!({ "run": crew.run, "before": "msg_none" });
    assert_eq!(crew.engine.refusal("orchestration.runMail", unknown)["code"], "not_found");
}
