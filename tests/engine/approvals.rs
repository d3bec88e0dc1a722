use coppice_testkit::json;

use crate::*;

#[test]
fn a_command_waits_for_the_user_and_runs_only_if_allowed() {
    let (_sandbox, key, engine) = session();
    let folder = folder_of(&engine, &key);
    let turn = engine.send(&key, "@@run touch no\n@@run touch yes");
    let approval = engine.next_approval(&key);
    assert_eq!(approval["request"], json!({ "type": "command", "command": "touch no" }));
    assert_eq!(engine.session(&key)["status"], "waiting");
    assert_eq!(engine.call("approvals.list", json!({})), json!({ "approvals": [approval] }));
    assert_mentions(&engine.event("session.attention", |_| true)["message"], "touch no");

    engine.answer(&key, "deny");
    engine.answer(&key, "allow");
    assert_eq!(engine.wait_for_turn(&turn), "ok");
    assert!(!folder.join("no").exists() && folder.join("yes").exists());
    let outcomes: Vec<_> =
        items(&engine, &key, "approval").iter().map(|item| item["approval"]["outcome"].clone()).collect();
    assert_eq!(outcomes, ["denied", "allowed"]);
    assert_eq!(
        engine.refusal("approvals.answer", json!({ "id": approval["id"], "decision": "allow" }))["code"],
        "not_found"
    );
}

#[test]
fn always_holds_in_every_worktree_of_the_project_and_in_no_other() {
    let (sandbox, repository, engine) = project();
    let first = engine.create_session(&repository, json!({ "message": "@@run echo hi\n@@tool search" }));
    engine.answer(&first, "always");
    engine.answer(&first, "always");
    engine.quit();

    let engine = sandbox.start();
    let second = engine.create_session(&repository, json!({}));
    assert_eq!(engine.ask(&second, "@@run echo hi\n@@tool search"), ["allowed"]);
    let elsewhere = engine.create_session(&sandbox.repository("other", &[]), json!({ "message": "@@run echo hi" }));
    engine.next_approval(&elsewhere);

    let rules = engine.call("projects.inspect", json!({ "cwd": repository }))["rules"].take();
    assert_eq!(rules, json!([{ "type": "command", "command": "echo hi" }, { "type": "tool", "name": "search" }]));
    engine.call("projects.removeRule", json!({ "cwd": repository, "rule": rules[0] }));
    engine.send(&second, "@@run echo hi");
    engine.next_approval(&second);
}

#[test]
fn always_never_turns_a_glob_into_a_wildcard() {
    let (_sandbox, key, engine) = session();
    engine.send(&key, "@@run ls *\n@@run ls /");
    assert_eq!(engine.answer(&key, "always")["rule"], json!(null));
    assert_eq!(engine.next_approval(&key)["request"]["command"], "ls /");
}

#[test]
fn an_interrupt_or_a_stop_withdraws_the_request() {
    for (method, field) in [("chat.abort", "sessionKey"), ("sessions.stop", "key")] {
        let (_sandbox, key, engine) = session();
        let turn = engine.send(&key, "@@run touch file");
        engine.next_approval(&key);
        engine.call(method, json!({ field: key }));
        assert_eq!(engine.wait_for_turn(&turn), "aborted");
        assert_eq!(items(&engine, &key, "approval")[0]["approval"]["outcome"], "withdrawn");
        assert_eq!(engine.session(&key)["status"], "idle");
        assert!(!folder_of(&engine, &key).join("file").exists());
    }
}
