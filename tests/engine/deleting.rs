use coppice_testkit::json;

use crate::*;

fn keys(engine: &Client, filter: Value) -> Vec<String> {
    each(&engine.call("sessions.list", filter)["sessions"], "key").into_iter().map(str::to_owned).collect()
}

#[test]
fn a_deleted_session_comes_back_with_its_tab_draft_queue_and_conversation() {
    let (_sandbox, key, engine) = session();
    let turn = begin_turn(&engine, &key, "Remember kiwi\n@@say Looking\n@@hold never");
    engine.send(&key, "@@say queued");
    engine.call("drafts.set", json!({ "id": key, "text": "unsent" }));

    assert_eq!(engine.call("sessions.delete", json!({ "key": key })), json!({ "deleted": true }));
    assert_eq!(engine.wait_for_turn(&turn), "aborted");
    assert!(tabs(&engine).is_empty() && keys(&engine, json!({})).is_empty());
    assert_eq!(keys(&engine, json!({ "archived": true })), [&*key]);
    assert_mentions(&engine.refusal("chat.send", json!({ "sessionKey": key, "message": "hello" })), "coppice restore");
    assert_eq!(engine.refusal("tabs.open", json!({ "sessionKey": key }))["code"], "not_found");

    assert_eq!(engine.call("sessions.restore", json!({ "key": key }))["status"], "idle");
    assert_eq!(tabs(&engine), [&*key]);
    assert_eq!(each(&json!(drafts(&engine)), "text"), ["unsent"]);
    assert_eq!(queue(&engine, &key), ["@@say queued"]);
    assert_eq!(engine.ask(&key, "@@find kiwi"), ["found"]);
}

#[test]
fn children_go_and_come_back_with_their_parent_unless_deleted_before() {
    let (_sandbox, key, engine) = session();
    let folder = folder_of(&engine, &key);
    let child = |worktree| engine.create_session(&folder, json!({ "parentKey": key, "worktree": worktree }));
    let [earlier, sharing, apart] = [false, false, true].map(child);
    let apart_folder = folder_of(&engine, &apart);
    assert_eq!(engine.call("sessions.delete", json!({ "key": earlier })), json!({ "deleted": true }));
    assert!(folder.exists());

    assert_eq!(engine.call("sessions.delete", json!({ "key": key })), json!({ "deleted": true }));
    assert!(!folder.exists() && !apart_folder.exists() && tabs(&engine).is_empty());
    engine.call("sessions.restore", json!({ "key": key }));
    assert_eq!(keys(&engine, json!({})), [key, sharing, apart]);
    assert!(folder.exists() && apart_folder.exists());
}

#[test]
fn deletes_and_restores_that_race_never_leave_a_session_without_its_files() {
    let (_sandbox, key, engine) = session();
    engine.ask(&key, "@@write notes.txt draft");
    let notes = folder_of(&engine, &key).join("notes.txt");
    for _ in 0..5 {
        let calls = ["sessions.delete", "sessions.restore"].map(|method| engine.begin(method, json!({ "key": key })));
        calls.into_iter().for_each(|call| drop(call.result()));
        assert_eq!(tabs(&engine), [&*key]);
        assert_eq!(std::fs::read_to_string(&notes).unwrap(), "draft\n");
    }
}
