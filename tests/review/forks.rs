use crate::*;

fn with_two_agents() -> Desk {
    Desk::prepared(&[("sub/a.txt", "a\n")], |sandbox| sandbox.configure(&sandbox.scripted_agent("other", &[])))
}

#[test]
fn a_fork_starts_from_before_a_turn_and_stands_alone() {
    let desk = with_two_agents();
    let chat = desk.chat_in(&desk.project.join("sub"), json!({}));
    chat.turn("Remember kiwi\n@@exec echo 1 > one; git add .; git commit -qm One; echo loose > loose");
    let then = chat.state();
    let second = chat.turn("Remember mango\n@@exec echo 2 > two");
    let now = chat.state();

    let fork = desk.open(text(&chat.call("sessions.fork", json!({ "runId": second }))["key"]));
    assert_ne!(fork.folder, chat.folder);
    assert_eq!((fork.state(), chat.state()), (then, now));
    assert_eq!(fork.changed(json!({})), ["sub/loose", "sub/one"]);
    assert_mentions(&desk.engine.call("drafts.list", json!({})), "Remember mango");

    let id = chat.worktree();
    desk.engine.call("sessions.delete", json!({ "key": chat.key }));
    desk.engine.call("worktrees.purge", json!({ "id": id }));
    let moved = format!("@@find You now work in {:?}", fork.folder);
    assert_eq!(fork.ask(&format!("@@find kiwi\n@@find mango\n{moved}")), ["found", "missing", "found"]);
    fork.call("chat.rewind", json!({ "runId": fork.call("chat.checkpoints", json!({}))["turns"][0]["runId"] }));
    assert_eq!(fork.sh("ls"), "a.txt");
}

#[test]
fn another_agent_takes_over_with_the_context() {
    let desk = with_two_agents();
    let chat = desk.chat();
    chat.turn("Remember kiwi\n@@exec echo 1 > one");
    let heir = desk.open(text(&chat.call("sessions.fork", json!({ "agentId": "other" }))["key"]));
    assert_eq!((heir.said(), heir.sh("cat one")), (chat.said(), "1".into()));
    assert_eq!(desk.engine.session(&heir.key)["agentId"], "other");
    assert_eq!(heir.ask("@@find kiwi"), ["found"]);
    assert_eq!(chat.said().len(), 1);
}

#[test]
fn one_of_a_comparison_is_kept_and_the_others_can_come_back() {
    let desk = with_two_agents();
    let mut params = json!({ "agentIds": ["scripted"], "cwd": desk.project, "message": "Try\n@@exec pwd > where" });
    assert_eq!(desk.engine.refusal("comparisons.start", params.clone())["code"], "invalid_params");
    params["agentIds"] = json!(["scripted", "other", "other"]);
    let started = desk.engine.call("comparisons.start", params);
    each(&started["sessions"], "runId").iter().for_each(|turn| drop(desk.engine.wait_for_turn(turn)));
    let keys = each(&started["sessions"], "key");
    assert!(keys.iter().all(|key| desk.engine.session(key)["comparison"] == started["id"]));

    assert_eq!(list(&desk.open(keys[1]).call("comparisons.keep", json!({}))["deleted"]).len(), 2);
    assert_eq!(each(&desk.engine.call("sessions.list", json!({}))["sessions"], "key"), [keys[1]]);
    desk.engine.call("sessions.restore", json!({ "key": keys[0] }));
    assert_eq!(desk.open(keys[0]).changed(json!({})), ["where"]);
}
