use crate::*;

impl Chat<'_> {
    fn rewinds(&self) -> Vec<String> {
        each(&self.call("chat.checkpoints", json!({}))["rewinds"], "gist").into_iter().map(str::to_owned).collect()
    }

    fn draft(&self) -> Value {
        self.desk.engine.call("drafts.list", json!({}))["drafts"][0]["text"].clone()
    }
}

#[test]
fn files_commits_and_conversation_go_back_and_forward_again() {
    let desk = Desk::new(&[
        ("a.txt", "a\n"),
        ("dir/b.txt", "b\n"),
        ("file", "f\n"),
        (".gitattributes", "*.bat text eol=crlf\n"),
        ("c.bat", "c\n"),
    ]);
    let chat = desk.chat();
    chat.turn("Remember kiwi\n@@exec echo one > one.txt; printf 'x\\r\\ny\\012' > mixed.bat");
    let (files, history) = (chat.state(), desk.engine.history(&chat.key));
    let message = "Remember mango\n@@exec echo z > a.txt; rm -r dir file c.bat mixed.bat; echo d > dir; mkdir file; echo i > file/in; \
                   git add .; git commit -qm Two; chmod +x one.txt; ln -s a.txt link; echo s > staged; git add staged; echo t > staged";
    let second = chat.turn(message);
    let (later_files, later_history) = (chat.state(), desk.engine.history(&chat.key));

    assert_eq!(chat.call("chat.rewind", json!({ "runId": second })), json!({}));
    assert_eq!((chat.state(), desk.engine.history(&chat.key), chat.draft()), (files, history, json!(message)));
    assert_eq!(desk.engine.call("chat.search", json!({ "query": "mango" }))["hits"], json!([]));
    desk.sh("git reflog expire --expire=now --all; git gc -q --prune=now");

    chat.call("chat.undoRewind", json!({}));
    assert_eq!((chat.state(), desk.engine.history(&chat.key), chat.draft()), (later_files, later_history, Value::Null));
    assert_eq!(chat.rewinds(), [""; 0]);
    assert_eq!(chat.ask("@@find mango"), ["found"]);
}

#[test]
fn an_agent_that_cannot_rewind_gets_the_history_with_the_next_message() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    let first = chat.turn("Remember kiwi\n@@usage 1 1 0.5");
    let second = chat.turn("Remember mango");
    chat.call("chat.rewind", json!({ "runId": second }));
    let key = chat.key;
    let desk = desk.restart(None);
    let chat = desk.open(&key);
    assert_eq!(chat.ask("@@find kiwi\n@@find mango\n@@usage 1 1 0.25"), ["found", "missing"]);
    assert_eq!(desk.engine.session(&key)["usage"]["costUsd"], 0.75);
    assert!(desk.engine.history(&key).iter().all(|item| item["kind"] != "notice"));
    assert_mentions(&chat.refusal("chat.rewind", json!({ "runId": second })), "no checkpoint");

    chat.call("chat.rewind", json!({ "runId": first }));
    assert_eq!(chat.ask("@@find kiwi"), ["missing"]);
}

#[test]
fn work_done_after_a_rewind_is_kept_by_its_undo() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    let first = chat.turn("Kiwi\n@@exec echo kiwi > fruit");
    chat.call("chat.rewind", json!({ "runId": first }));
    chat.turn("Mango\n@@exec echo mango > fruit");
    for (shown, other) in [("kiwi", "Mango"), ("mango", "Kiwi")] {
        chat.call("chat.undoRewind", json!({}));
        assert_eq!(
            (chat.sh("cat fruit"), chat.said().len(), chat.rewinds()),
            (shown.to_owned(), 1, vec![other.to_owned()])
        );
    }
}

#[test]
fn what_no_checkpoint_holds_is_never_touched() {
    let desk = Desk::new(&[(".gitignore", ".env\n")]);
    let chat = desk.chat();
    chat.sh("echo secret > .env; echo 1 > notes; echo 1 > grows; mkdir ../outside dir; echo 1 > dir/a");
    let turn = chat.turn("@@exec echo notes > .gitignore; echo 2 > notes; head -c 9000000 /dev/zero > grows; rm -r dir; ln -s ../outside dir");
    chat.call("chat.rewind", json!({ "runId": turn }));
    assert_eq!(
        chat.sh("cat .env notes dir/a; wc -c < grows; ls ../outside; cat .gitignore"),
        "secret\n2\n1\n9000000\n.env"
    );
    assert_mentions(&desk.engine.call("notices.list", json!({})), ".env, grows, notes");
}

#[test]
fn outside_a_managed_worktree_it_asks_first_and_leaves_the_branch() {
    let desk = Desk::new(&[]);
    let chat = desk.chat_in(&desk.project, json!({ "worktree": false }));
    let turn = chat.turn("@@exec echo a > a.txt; git add .; git commit -qm One");
    let refusal = chat.refusal("chat.rewind", json!({ "runId": turn }));
    assert_eq!((text(&refusal["code"]), &refusal["data"]["files"]), ("confirmation_required", &json!(["a.txt"])));
    assert_eq!(chat.said().len(), 1);
    chat.call("chat.rewind", json!({ "runId": turn, "confirm": true }));
    assert_eq!(desk.sh("git log --format=%s -1; git status --short"), "One\n D a.txt");
}

#[test]
fn a_rewind_stops_the_turn_under_way_and_may_leave_the_files() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    let turn = desk.engine.send(&chat.key, "@@exec echo a > a.txt\n@@say Written\n@@hold never");
    desk.engine.event("item.changed", |data| data["item"]["kind"] == "assistant");
    chat.call("chat.rewind", json!({ "runId": turn, "files": false }));
    assert_eq!((desk.engine.wait_for_turn(&turn), chat.sh("cat a.txt")), ("aborted".into(), "a".into()));
    assert_eq!((desk.engine.history(&chat.key), &desk.engine.session(&chat.key)["status"]), (vec![], &json!("idle")));
}

#[test]
fn a_rewind_that_a_crash_cuts_off_is_told_and_can_be_undone() {
    for point in ["rewind.recorded", "rewind.restored"] {
        let desk = Desk::new(&[]).restart(Some(point));
        let chat = desk.chat();
        let turn = chat.turn("@@exec echo a > a.txt; git add .; git commit -qm One; echo b > b.txt");
        let (key, before) = (chat.key.clone(), chat.state());
        assert_eq!(desk.engine.begin("chat.rewind", json!({ "sessionKey": key, "runId": turn })).outcome(), None);
        let desk = desk.restart(None);
        assert_eq!(desk.engine.history(&key).pop().unwrap()["notice"]["title"], "Rewind cut off");
        let chat = desk.open(&key);
        chat.call("chat.undoRewind", json!({}));
        assert_eq!((chat.state(), chat.said().len()), (before, 1));
    }
}

#[test]
fn checkpoints_outlast_an_archive_and_go_with_a_purge() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    chat.sh("echo mine > mine.txt");
    let (turn, id) = (chat.turn("@@exec rm mine.txt"), chat.worktree());
    desk.engine.call("sessions.delete", json!({ "key": chat.key }));
    desk.engine.call("sessions.restore", json!({ "key": chat.key }));
    chat.call("chat.rewind", json!({ "runId": turn }));
    assert_eq!(chat.sh("cat mine.txt"), "mine");
    desk.engine.call("sessions.delete", json!({ "key": chat.key }));
    desk.engine.call("worktrees.purge", json!({ "id": id }));
    assert_eq!(desk.sh("git for-each-ref refs/coppice; ls $COPPICE_HOME/checkpoints"), "");
}

#[test]
fn hundreds_of_new_files_come_back_and_are_recorded_again_after_a_power_cut() {
    for format in ["sha1", "sha256"] {
        let desk = Desk::new(&[]);
        let make = format!("git init -q --object-format={format} many; git -C many commit -qm Start --allow-empty");
        desk.sandbox.sh(&desk.sandbox.root, &make);
        let chat = desk.chat_in(&desk.sandbox.root.join("many"), json!({ "worktree": false }));
        chat.sh("for n in $(seq 0 600); do seq $n > $n.txt; seq $n > $n.twin; done; seq 100000 > long");
        let files = chat.state();
        assert_eq!((chat.changed(json!({})).len(), &chat.file("long")["added"]), (1203, &json!(100_000)));
        let start = json!({ "files": [{ "after": chat.file("long")["after"] }], "firstLines": 3 });
        assert_eq!(chat.call("changes.patches", start)["patches"], json!(["@@ -0,0 +1,100000 @@\n+1\n+2\n"]));

        let empty_packs = "find . -name '*.pack' -exec chmod u+w {} + -exec truncate -s 0 {} + -print";
        assert_ne!(desk.sandbox.sh(&desk.sandbox.home, empty_packs), "");
        let key = chat.key;
        let desk = desk.restart(None);
        let chat = desk.open(&key);
        let turn = chat.turn("@@exec rm *");
        chat.call("chat.rewind", json!({ "runId": turn, "confirm": true }));
        assert_eq!(chat.state(), files, "{format}");
    }
}
