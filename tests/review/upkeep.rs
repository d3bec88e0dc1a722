use crate::*;

#[test]
fn a_worktree_is_committed_and_updated_from_its_base() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    assert_eq!(chat.call("worktrees.commit", json!({})), json!({}));
    chat.sh("echo a > a");
    let committed = chat.call("worktrees.commit", json!({ "message": "Add a" }));
    assert_eq!(chat.sh("git log -1 --format='%H %s'"), format!("{} Add a", text(&committed["commit"])));

    chat.sh("echo b > b");
    assert_eq!(chat.call("worktrees.update", json!({}))["commits"], 0);
    assert_eq!(chat.sh("git status --short"), "?? b");
    desk.sh("echo c > c; git add .; git commit -qm Main");
    assert_eq!(chat.call("worktrees.update", json!({})), json!({ "from": "main", "commits": 1, "conflicts": [] }));
    assert_eq!((chat.sh("cat a b c"), chat.changed(json!({}))), ("a\nb\nc".into(), vec!["a".into(), "b".into()]));
}

#[test]
fn the_agent_is_asked_to_resolve_a_conflict_and_need_not_run_git() {
    let desk = Desk::new(&[("a", "0\n")]);
    let chat = desk.chat();
    chat.sh("echo ours > a");
    desk.sh("echo theirs > a; git commit -qam Main");
    assert_eq!(chat.call("worktrees.merge", json!({}))["status"], "conflict");
    desk.engine.wait_for_turn(text(&chat.call("worktrees.askToFix", json!({}))["runId"]));
    assert!(chat.said()[0].contains("these files conflict:\n\n> a\n"));
    assert_eq!(chat.call("worktrees.update", json!({}))["conflicts"], json!(["a"]));
    assert_eq!(chat.call("worktrees.merge", json!({}))["status"], "blocked");
    chat.turn("@@exec echo both > a");
    assert_eq!(chat.call("worktrees.merge", json!({}))["status"], "merged");
    assert_eq!(desk.sh("cat a"), "both");
}

#[test]
fn the_agent_is_told_what_a_failed_check_printed() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    chat.sh("echo a > a");
    let failed = chat.call("worktrees.merge", json!({ "check": "echo 2 tests failed; false" }));
    chat.call("worktrees.askToFix", json!({ "output": failed["output"] }));
    assert!(chat.said()[0].contains("> 2 tests failed"));
}
