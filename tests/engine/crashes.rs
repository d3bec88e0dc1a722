use coppice_testkit::{eventually, is_alive, json};

use crate::*;

fn assert_no_agent_is_left(sandbox: &Sandbox) {
    eventually("no agent is left", || !sandbox.agent_pids().into_iter().any(is_alive));
}

#[test]
fn a_start_cut_off_at_any_step_leaves_its_prompt_and_nothing_else() {
    for step in
        ["start.recorded", "start.worktree", "start.ready", "send.recorded", "start.accepted", "start.discarded"]
    {
        let sandbox = sandbox();
        let (repository, engine) = (sandbox.repository("project", &[]), sandbox.start_failing_at(step));
        let prompt = if step == "start.discarded" { "@@reject" } else { "Fix it" };
        let create = json!({ "agentId": "scripted", "cwd": repository, "message": prompt });
        assert_eq!(engine.begin("sessions.create", create).outcome(), None, "{step}");
        engine.kill();
        assert_no_agent_is_left(&sandbox);

        let engine = sandbox.start();
        assert!(tabs(&engine).is_empty(), "{step}");
        assert_eq!(engine.call("sessions.list", json!({})), json!({ "sessions": [] }), "{step}");
        assert_eq!(each(&json!(drafts(&engine)), "text"), [prompt], "{step}");
        eventually("the worktree has gone", || engine.call("worktrees.list", json!({})) == json!({ "worktrees": [] }));
    }
}

#[test]
fn a_turn_cut_off_reads_interrupted_and_keeps_its_queue() {
    for end in [Engine::kill, Engine::quit] {
        let (sandbox, key, engine) = session();
        let turn = begin_turn(&engine, &key, "Mend the cart\n@@say Looking\n@@run true");
        engine.next_approval(&key);
        let queued = [engine.send(&key, "@@say second"), engine.send(&key, "@@say third")];
        end(engine);
        assert_no_agent_is_left(&sandbox);

        let engine = sandbox.start();
        assert_eq!(engine.wait_for_turn(&turn), "interrupted");
        assert_eq!(engine.session(&key)["status"], "idle");
        assert_eq!(engine.call("approvals.list", json!({})), json!({ "approvals": [] }));
        assert_eq!(items(&engine, &key, "tool")[0]["tool"]["status"], "cancelled");
        let last = engine.history(&key).pop().unwrap();
        assert_eq!(
            (text(&last["notice"]["title"]), &last["notice"]["action"]),
            ("Interrupted", &json!({ "type": "continue" }))
        );
        assert_eq!(queue(&engine, &key), ["@@say second", "@@say third"]);
        assert_eq!(sandbox.agent_pids().len(), 1);

        let clicks = [(); 2].map(|()| engine.begin("chat.continue", json!({ "sessionKey": key })));
        clicks.into_iter().for_each(|click| drop(click.outcome()));
        assert_eq!(engine.wait_for_turn(&queued[1]), "ok");
        assert_eq!(texts(&engine, &key, "assistant"), ["Looking", "ok", "second", "third"]);
        assert!(texts(&engine, &key, "user")[1].contains("> Mend the cart"));
    }
}

#[test]
fn a_message_in_doubt_is_never_sent_again_by_itself() {
    let (sandbox, key, engine) = session();
    engine.quit();
    let mut engine = sandbox.start_failing_at("send.recorded");
    let message = json!({ "sessionKey": key, "message": "@@say once", "idempotencyKey": "k" });
    let sent = engine.call("chat.send", message.clone());
    engine.exit_status();

    let engine = sandbox.start();
    assert_eq!(engine.call("chat.send", message)["runId"], sent["runId"]);
    assert_eq!(engine.wait_for_turn(text(&sent["runId"])), "interrupted");
    assert_eq!(engine.ask(&key, "@@find once"), ["missing"]);
}

#[test]
fn a_wait_learns_that_a_quit_has_interrupted_its_turn() {
    let (sandbox, key, engine) = session();
    let (turn, queued) = (begin_turn(&engine, &key, "@@say Looking\n@@stall"), engine.send(&key, "later"));
    let watcher = Client::connect(&sandbox.home);
    let [running, waiting] = [turn, queued].map(|run_id| watcher.begin("agent.wait", json!({ "runId": run_id })));
    watcher.call("engine.status", json!({}));
    engine.quit();
    assert_eq!(running.result()["status"], "interrupted");
    assert_eq!(waiting.error()["code"], "engine_unavailable");
}

#[test]
fn a_delete_or_its_undo_cut_off_never_leaves_a_tab_without_its_files() {
    for (step, method) in [("delete.recorded", "sessions.delete"), ("undelete.recorded", "sessions.restore")] {
        let (sandbox, key, engine) = session();
        engine.ask(&key, "@@write notes.txt draft");
        let notes = folder_of(&engine, &key).join("notes.txt");
        if method == "sessions.restore" {
            engine.call("sessions.delete", json!({ "key": key }));
        }
        engine.quit();
        assert_eq!(sandbox.start_failing_at(step).begin(method, json!({ "key": key })).outcome(), None);

        let engine = sandbox.start();
        assert!(tabs(&engine).is_empty(), "{step}");
        engine.call("sessions.restore", json!({ "key": key }));
        assert_eq!(tabs(&engine), [&*key]);
        assert_eq!(std::fs::read_to_string(notes).unwrap(), "draft\n");
    }
}
