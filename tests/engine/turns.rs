use coppice_testkit::{is_alive, json};

use crate::*;

#[test]
fn a_turn_is_working_until_it_ends_and_then_asks_for_attention() {
    let (sandbox, key, engine) = session();
    let sent = engine.call("chat.send", json!({ "sessionKey": key, "message": "Fix it\n@@hold gate" }));
    assert_eq!(sent["status"], "started");
    assert_eq!(
        engine.call("agent.wait", json!({ "runId": sent["runId"], "timeoutMs": 1 })),
        json!({ "status": "timeout" })
    );
    assert_eq!(engine.session(&key)["status"], "working");

    sandbox.open_gate("gate");
    assert_eq!(engine.call("agent.wait", json!({ "runId": sent["runId"] })), json!({ "status": "ok" }));
    assert_eq!(engine.event("session.attention", |_| true)["title"], "Fix it");
    let session = engine.session(&key);
    assert_eq!((text(&session["status"]), &session["unread"]), ("idle", &json!(true)));
    engine.call("sessions.markRead", json!({ "key": key }));
    assert_eq!(engine.session(&key)["unread"], false);
}

#[test]
fn notifications_can_be_turned_off_for_a_turn_or_for_all() {
    let (_sandbox, key, engine) = session();
    let quiet = engine.call("chat.send", json!({ "sessionKey": key, "message": "@@run true", "deliver": false }));
    engine.answer(&key, "allow");
    engine.wait_for_turn(text(&quiet["runId"]));
    engine.call("settings.set", json!({ "notifications": false }));
    engine.ask(&key, "hello");
    assert!(!each(&json!(engine.events()), "event").contains(&"session.attention"));
}

#[test]
fn the_same_idempotency_key_sends_once() {
    let (_sandbox, key, engine) = session();
    let message = json!({ "sessionKey": key, "message": "hello", "idempotencyKey": "k" });
    let racing: Vec<_> = (0..20).map(|_| engine.begin("chat.send", message.clone())).collect();
    let mut run_ids: Vec<_> = racing.into_iter().map(|sending| sending.result()["runId"].take()).collect();
    run_ids.dedup();
    assert_eq!(run_ids.len(), 1);
    assert_eq!(engine.wait_for_turn(text(&run_ids[0])), "ok");
    assert_eq!(texts(&engine, &key, "user"), ["hello"]);
}

#[test]
fn an_interrupt_ends_the_turn_and_keeps_the_agent() {
    let (sandbox, key, engine) = session();
    let turn = begin_turn(&engine, &key, "@@say Looking\n@@hold never");
    engine.call("chat.abort", json!({ "sessionKey": key }));
    assert_eq!(engine.wait_for_turn(&turn), "aborted");
    assert_eq!(engine.session(&key)["status"], "idle");
    assert_eq!(engine.ask(&key, "@@pid"), [sandbox.agent_pids()[0].to_string()]);
}

#[test]
fn an_agent_that_ignores_an_interrupt_is_ended_and_the_next_message_follows() {
    let (sandbox, key, engine) = session();
    let turn = begin_turn(&engine, &key, "Remember kiwi\n@@say Looking\n@@stall");
    engine.call("chat.abort", json!({ "sessionKey": key }));
    assert_eq!(engine.ask(&key, "@@find kiwi"), ["found"]);
    assert_eq!(engine.wait_for_turn(&turn), "aborted");
    assert!(!is_alive(sandbox.agent_pids()[0]));
}

#[test]
fn a_failed_turn_shows_its_cause_until_the_next_message() {
    for (script, cause) in
        [("@@fail out of ideas", "out of ideas"), ("@@reject no", "no"), ("@@say a\n@@crash", "scripted crash")]
    {
        let (_sandbox, key, engine) = session();
        engine.ask(&key, "Remember kiwi");
        let waited = engine.call("agent.wait", json!({ "runId": engine.send(&key, script) }));
        assert_eq!(waited["status"], "error");
        assert_mentions(&waited["problem"]["message"], cause);
        let session = engine.session(&key);
        assert_eq!((text(&session["status"]), &session["problem"]), ("failed", &waited["problem"]));
        assert_mentions(&engine.history(&key).pop().unwrap()["text"], cause);
        assert_eq!(tabs(&engine), [&*key]);

        assert_eq!(engine.ask(&key, "@@find kiwi"), ["found"]);
        assert_eq!(engine.session(&key)["status"], "idle");
    }
}

#[test]
fn a_rate_limit_is_shown_and_waited_out_within_the_turn() {
    for (script, said) in
        [("@@limit 1\n@@say through", &["through"][..]), ("@@say before\n@@limit 1", &["before", "ok"])]
    {
        let (_sandbox, key, engine) = session();
        assert_eq!(engine.ask(&key, script), said);
        let limited = engine.event("session.changed", |data| data["session"]["activity"]["text"] == "Rate limited");
        assert!(limited["session"]["activity"]["until"].is_i64());
        assert_eq!(engine.session(&key)["activity"], json!(null));
        assert_eq!(texts(&engine, &key, "user"), [script]);
    }
}

#[test]
fn a_wait_for_a_rate_limit_can_be_interrupted() {
    let (_sandbox, key, engine) = session();
    let turn = engine.send(&key, "@@limit 3600");
    engine.event("session.changed", |data| data["session"]["activity"]["text"] == "Rate limited");
    engine.call("chat.abort", json!({ "sessionKey": key }));
    assert_eq!(engine.wait_for_turn(&turn), "aborted");
    assert_eq!(engine.ask(&key, "@@say free"), ["free"]);
}

#[test]
fn the_model_and_mode_reach_the_agent_and_outlive_it() {
    let (_sandbox, repository, engine) = project();
    let key = engine.create_session(&repository, json!({ "model": "large", "permissionMode": "plan" }));
    assert_eq!(engine.ask(&key, "@@model\n@@mode"), ["large", "plan"]);
    let options = &engine.call("chat.state", json!({ "sessionKey": key }))["options"];
    assert_eq!(each(&options["models"], "id"), ["small", "large"]);
    assert_eq!(each(&options["commands"], "name"), ["review", "compact"]);

    engine.call("sessions.update", json!({ "key": key, "model": "small", "permissionMode": "edit" }));
    assert_eq!(engine.ask(&key, "@@model\n@@mode"), ["small", "default"]);
    engine.call("sessions.stop", json!({ "key": key }));
    engine.call("sessions.update", json!({ "key": key, "model": "large" }));
    assert_eq!(engine.ask(&key, "@@model"), ["large"]);
}

#[test]
fn images_reach_the_agent_and_other_files_are_refused() {
    let (_sandbox, key, engine) = session();
    let png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
    let id = engine.call("images.add", json!({ "data": png }))["id"].take();
    let sent = engine.call("chat.send", json!({ "sessionKey": key, "message": "@@images", "images": [id] }));
    engine.wait_for_turn(text(&sent["runId"]));
    assert_eq!(texts(&engine, &key, "assistant"), ["1"]);
    assert_eq!(items(&engine, &key, "user")[0]["images"], json!([id]));
    assert_eq!(engine.call("images.get", json!({ "id": id })), json!({ "mediaType": "image/png", "data": png }));
    assert_eq!(engine.refusal("images.add", json!({ "data": "PHN2Zy8+" }))["code"], "invalid_params");
}

#[test]
fn a_message_that_cannot_be_sent_is_refused_with_a_next_step() {
    let (_sandbox, key, engine) = session();
    for (method, params, code) in [
        ("chat.send", json!({ "sessionKey": key, "message": " \n" }), "invalid_params"),
        ("chat.send", json!({ "sessionKey": key, "message": "x".repeat((4 << 20) + 1) }), "limit_exceeded"),
        ("chat.send", json!({ "sessionKey": "nobody", "message": "hello" }), "not_found"),
        ("chat.continue", json!({ "sessionKey": key }), "invalid_state"),
        ("chat.abort", json!({ "sessionKey": "nobody" }), "not_found"),
        ("sessions.stop", json!({ "key": "nobody" }), "not_found"),
        ("agent.wait", json!({ "runId": "turn_0" }), "not_found"),
    ] {
        let error = engine.refusal(method, params);
        assert_eq!(error["code"], code, "{method}: {error}");
        assert!(!list(&error["data"]["nextSteps"]).is_empty());
    }
    assert!(engine.history(&key).is_empty());
}
