use coppice_testkit::json;

use crate::*;

const HELD: &str = "@@say first\n@@hold gate";

#[test]
fn queued_messages_can_be_edited_removed_and_hurried() {
    let (sandbox, key, engine) = session();
    let first = begin_turn(&engine, &key, HELD);
    let [a, b, c] = ["@@say a", "@@say b", "@@say c"].map(|message| engine.send(&key, message));
    engine.call("queue.edit", json!({ "runId": a, "message": "@@say edited" }));
    engine.call("queue.remove", json!({ "runId": b }));
    engine.call("queue.send", json!({ "runId": c }));
    assert_eq!(queue(&engine, &key), ["@@say c", "@@say edited"]);
    assert_eq!(engine.wait_for_turn(&b), "aborted");
    assert_eq!(engine.refusal("queue.edit", json!({ "runId": first, "message": "late" }))["code"], "invalid_state");

    sandbox.open_gate("gate");
    assert_eq!(engine.wait_for_turn(&a), "ok");
    assert_eq!(texts(&engine, &key, "assistant"), ["first", "c", "edited"]);
    let attention = engine.events().into_iter().filter(|event| event["event"] == "session.attention");
    assert_eq!(attention.count(), 1);
}

#[test]
fn messages_sent_at_once_keep_their_order() {
    let (_sandbox, key, engine) = session();
    let numbers: Vec<_> = (0..40).map(|number| number.to_string()).collect();
    let send = |number| engine.begin("chat.send", json!({ "sessionKey": key, "message": format!("@@say {number}") }));
    let last = numbers.iter().map(send).collect::<Vec<_>>().pop().unwrap().result();
    engine.wait_for_turn(text(&last["runId"]));
    assert_eq!(texts(&engine, &key, "assistant"), numbers);
}

#[test]
fn after_an_interrupt_the_queue_waits_for_the_next_message_and_then_runs_in_order() {
    let (_sandbox, key, engine) = session();
    let first = begin_turn(&engine, &key, HELD);
    engine.send(&key, "@@say second");
    engine.call("chat.abort", json!({ "sessionKey": key }));
    assert_eq!(engine.wait_for_turn(&first), "aborted");
    assert_eq!(engine.session(&key)["status"], "idle");
    assert_eq!(queue(&engine, &key), ["@@say second"]);

    engine.ask(&key, "@@say third");
    assert_eq!(texts(&engine, &key, "assistant"), ["first", "second", "third"]);
}

#[test]
fn steering_joins_the_turn_where_the_agent_can_and_otherwise_goes_first_in_line() {
    for (flags, status) in [(&["--steer"][..], "started"), (&[], "queued")] {
        let (sandbox, repository, engine) = project();
        // Of the ACP agents, only opencode is known to take a message during a turn.
        let agent = if flags.is_empty() { "other" } else { "opencode" };
        sandbox.configure(&sandbox.scripted_agent(agent, flags));
        let key = engine.create_session(&repository, json!({ "agentId": agent }));
        begin_turn(&engine, &key, HELD);
        let last = engine.send(&key, "@@say last");
        let steered = engine.call("chat.send", json!({ "sessionKey": key, "message": "@@say now", "steer": true }));
        assert_eq!(steered["status"], status);

        sandbox.open_gate("gate");
        assert_eq!(engine.wait_for_turn(text(&steered["runId"])), "ok");
        engine.wait_for_turn(&last);
        assert_eq!(texts(&engine, &key, "assistant"), ["first", "now", "last"]);
    }
}
