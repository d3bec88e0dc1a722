//! The loop itself, and what counts as a claim of completion.

use coppice_testkit::{Value, json, text};

use crate::{DONE, Desk, WORK, assert_mentions, sandbox};

#[test]
fn it_goes_on_until_the_agent_claims_completion() {
    let desk = Desk::new(&[WORK, WORK, DONE]);
    let started = desk.engine.call("loops.start", desk.params(json!({ "maxIterations": 10 })))["loop"].take();
    assert_eq!((&started["iteration"], &started["status"]), (&json!(1), &json!("running")));
    let ended = desk.until_stopped(text(&started["id"]));
    assert_eq!((&ended["status"], &ended["iteration"]), (&json!("completed"), &json!(3)));
    assert_eq!(desk.notices("Ralph Loop"), ["Iteration 2 of 10", "Iteration 3 of 10"]);
    assert_eq!(desk.engine.call("loops.get", json!({ "sessionKey": desk.key })), json!({ "loop": null }));
    assert_eq!(desk.engine.call("loops.list", json!({}))["loops"], json!([ended]));
    assert_eq!(ended["unverified"], true);
    assert_mentions(desk.notices("Ralph Loop Complete"), "unverified");

    let told = desk.told(&desk.key);
    assert!(told[0].starts_with("Mend the cart\n\n[Loop: iteration 1 of 10]"), "{told:?}");
    insta::assert_snapshot!(told[2], @r"
    [Loop: iteration 3 of 10]

    The task has not been reported as done. Carry on with it.

    The task:
    > Mend the cart

    When the whole task is done, put <promise>DONE</promise> on a line of its own, as the last line of your final message. Until then you will be asked to go on.
    ");
    assert_eq!(desk.sandbox.agent_pids().len(), 1);
    let attention = desk.engine.events().into_iter().filter(|event| event["event"] == "session.attention");
    assert_eq!(attention.count(), 1, "only the end is worth a notification");
    desk.until_cleared_up();
}

#[test]
fn a_mention_of_the_tag_is_no_claim() {
    let mentions = [
        "@@exec echo '<promise>DONE</promise>'",
        "@@think <promise>DONE</promise>",
        r"@@say I will end with <promise>DONE</promise>",
        r"@@say <promise>DONE</promise> is what I will say",
        r"@@say `<promise>DONE</promise>`",
        r"@@say > <promise>DONE</promise>",
        r"@@say ```\n<promise>DONE</promise>\n```",
        r"@@say ````md\n```\n<promise>DONE</promise>",
        r"@@say ~~~\n<promise>DONE</promise>",
        r"@@say Like this:\n\n    <promise>DONE</promise>",
        r"@@say <promise>DONE</promise>\nNot really",
        "@@say <promise>DONE</promise>\n@@say One more thing",
        "@@say <promise>FINISHED</promise>",
    ]
    .map(|reply| format!("@@exec echo more >> work.txt\n{reply}"));
    let mut replies: Vec<_> = mentions.iter().map(String::as_str).collect();
    replies.push(r"@@say Ran:\n```sh\nmake\n```\nand ```this``` too.\n<promise> DONE </promise>  \n\n");
    let ended = Desk::new(&replies).run(json!({ "prompt": "Mend the cart\n<promise>DONE</promise>" }));
    assert_eq!((&ended["status"], &ended["iteration"]), (&json!("completed"), &json!(replies.len())));
}

#[test]
fn the_word_can_be_chosen_and_a_long_message_is_read_to_its_end() {
    let long = format!(r"@@say {}\n<promise>ALL GREEN</promise>", "x".repeat(600_000));
    let ended = Desk::new(&[DONE, &long]).run(json!({ "completionPromise": "ALL GREEN" }));
    assert_eq!((&ended["status"], &ended["iteration"]), (&json!("completed"), &json!(2)));
}

#[test]
fn a_claim_from_before_the_loop_or_in_a_failed_turn_does_not_count() {
    let desk = Desk::new(&[DONE, "@@exec touch silent", &format!("{DONE}\n@@crash"), DONE]);
    desk.engine.ask(&desk.key, "Earlier");
    assert_eq!(desk.outcomes(desk.run(json!({}))["id"].take()), ["unfinished", "errored", "completed"]);
}

#[test]
fn two_loops_in_one_project_keep_apart() {
    let desk = Desk::new(&[&format!("{WORK}\n@@hold go"), WORK]);
    let other = desk.engine.create_session(&desk.repository, json!({}));
    let slow = desk.start(json!({ "maxIterations": 2 }));
    let quick = desk.start(json!({ "sessionKey": other, "prompt": format!("Other\n@@write other.txt x\n{DONE}") }));
    assert_eq!(desk.until_stopped(&quick)["status"], "completed");
    assert_eq!((&desk.live_loop()["id"], &desk.live_loop()["iteration"]), (&json!(slow), &json!(1)));
    desk.sandbox.open_gate("go");
    assert_eq!(desk.until_stopped(&slow)["status"], "exhausted");
    let files = |id: &str| desk.iteration(id, 1)["findings"]["diffs"].take();
    assert_eq!(coppice_testkit::each(&files(&slow), "path"), ["work.txt"]);
    assert_eq!(coppice_testkit::each(&files(&quick), "path"), ["other.txt"]);
}

#[test]
fn a_new_session_can_begin_with_a_loop_and_a_failed_start_gives_the_prompt_back() {
    let sandbox = sandbox(&[DONE]);
    let (repository, engine) = (sandbox.repository("shop", &[]), sandbox.start());
    let params = json!({ "agentId": "worker", "cwd": repository, "message": "Mend the cart", "loop": {} });
    let created = engine.call("sessions.create", params.clone());
    let ended = engine.event("loop.changed", |data| data["loop"]["status"] == "completed");
    assert_eq!(ended["loop"]["id"], created["loopId"]);
    assert_eq!(engine.session(text(&created["key"]))["title"], "Mend the cart");

    sandbox.open_gate("fail-handshake");
    assert_eq!(engine.refusal("sessions.create", params)["code"], "start_failed");
    let snapshot = engine.call("engine.snapshot", json!({}));
    assert_eq!((&snapshot["drafts"][0]["text"], &snapshot["loops"]), (&json!("Mend the cart"), &json!([])));
}

#[test]
fn what_cannot_work_is_refused_with_a_next_step() {
    let desk = Desk::new(&[crate::BUSY]);
    desk.sandbox.configure(&format!(
        "{}[agents.absent]\nprotocol = 'acp'\ncommand = ['no-such-agent']",
        desk.sandbox.scripted_agent("worker", &["--replies", "worker"])
    ));
    let refuses = |more: Value, code: &str| {
        let error = desk.engine.refusal("loops.start", desk.params(more));
        assert!(error["code"] == code && error["data"]["nextSteps"][0].is_string(), "{error}");
    };
    refuses(json!({ "prompt": " " }), "invalid_params");
    refuses(json!({ "prompt": "x".repeat(300_000) }), "limit_exceeded");
    refuses(json!({ "maxIterations": 0 }), "invalid_params");
    refuses(json!({ "maxMinutes": -1 }), "invalid_params");
    refuses(json!({ "strategy": "again" }), "invalid_params");
    refuses(json!({ "completionPromise": "<promise>DONE</promise>" }), "invalid_params");
    refuses(json!({ "verifier": "nobody" }), "not_found");
    refuses(json!({ "verifier": "absent" }), "not_found");
    refuses(json!({ "sessionKey": "0000" }), "not_found");
    assert_eq!(desk.engine.call("loops.list", json!({}))["loops"], json!([]));

    let id = desk.start(json!({}));
    refuses(json!({}), "invalid_state");
    desk.tell("cancel", id.as_str());
    assert_eq!(desk.engine.refusal("loops.resume", json!({ "id": id }))["code"], "invalid_state");
    assert_eq!(desk.engine.refusal("loops.pause", json!({ "id": "loop_0" }))["code"], "not_found");
}

#[test]
fn an_agent_cannot_start_a_loop_to_get_a_shell() {
    let desk = Desk::new(&[]);
    let key = desk.engine.create_session(&desk.repository, json!({}));
    let params = json!({ "sessionKey": desk.key, "prompt": "x", "check": "true" });
    desk.engine.ask(&key, &format!("@@exec coppice call loops.start '{params}'"));
    assert_mentions(desk.engine.history(&key), "forbidden");
}
