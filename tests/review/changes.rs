use crate::*;

#[test]
fn each_scope_lists_its_own_files_and_git_is_left_alone() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    let first = chat.turn("@@exec echo a > committed.txt && git add . && git commit -qm One");
    chat.turn("@@exec echo b > loose.txt");
    desk.sh("echo c > on-main.txt; git add .; git commit -qm Main");
    let untouched = || chat.sh("stat -c %y \"$(git rev-parse --git-path index)\"; git for-each-ref; git count-objects");
    let before = untouched();

    assert_eq!(chat.changed(json!({})), ["committed.txt", "loose.txt"]);
    assert_eq!(chat.changed(json!({ "scope": "uncommitted" })), ["loose.txt"]);
    assert_eq!(chat.changed(json!({ "runId": first })), ["committed.txt"]);
    assert_eq!(chat.changed(json!({ "scope": "turn" })), ["loose.txt"]);
    assert_eq!(untouched(), before);

    chat.call("worktrees.merge", json!({ "strategy": "squash" }));
    assert_eq!(chat.changed(json!({})), [""; 0]);
}

#[test]
fn renames_modes_images_binaries_and_large_files_are_told_apart() {
    let desk =
        Desk::new(&[("old.txt", &numbered(50)), ("run.sh", "true\n"), ("gone.txt", "x\n"), (".gitignore", "*.log\n")]);
    let chat = desk.chat();
    chat.sh(r"mv old.txt 'né w.txt'; echo 51 >> 'né w.txt'; chmod +x run.sh; rm gone.txt; echo x > a.log
              printf '\211PNG\r\n\032\n\0\0\0\rIHDR' > a.PNG; printf 'a\0b' > a.bin; head -c 9000000 /dev/zero > big; git init -q inner");
    let renamed = chat.file("né w.txt");
    assert_eq!(
        (text(&renamed["renamedFrom"]), &renamed["added"], &renamed["removed"]),
        ("old.txt", &json!(1), &json!(0))
    );
    assert_eq!(chat.file("run.sh")["mode"], "100755");
    assert_eq!(chat.file("gone.txt")["change"], "deleted");
    assert_eq!(chat.file("a.bin")["content"], "binary");
    assert_eq!(chat.file("a.PNG")["content"], "image");
    assert_eq!(chat.call("changes.image", json!({ "id": chat.file("a.PNG")["after"] }))["mediaType"], "image/png");
    let changes = chat.call("changes.list", json!({}));
    assert_eq!((list(&changes["files"]).len(), &changes["unread"]), (5, &json!(["inner/", "big"])));

    let sides = json!({ "before": renamed["before"], "after": renamed["after"] });
    let patches = chat.call("changes.patches", json!({ "files": [sides], "context": 1 }));
    assert_eq!(patches["patches"], json!(["@@ -50 +50,2 @@\n 50\n+51\n"]));
}

#[test]
fn line_ends_that_git_converts_are_no_change() {
    let desk =
        Desk::new(&[(".gitattributes", "*.bat text eol=crlf\n"), ("a.bat", &numbered(20)), ("kept.txt", "1\r\n2\r\n")]);
    let chat = desk.chat();
    chat.sh(r"printf '21\r\n' >> a.bat; printf '3\r\n' >> kept.txt");
    for path in ["a.bat", "kept.txt"] {
        assert_eq!((&chat.file(path)["added"], &chat.file(path)["removed"]), (&json!(1), &json!(0)), "{path}");
    }
}

#[test]
fn other_kinds_of_repository_and_a_plain_folder_have_changes_too() {
    let desk = Desk::new(&[("in/a.txt", "a\n"), ("out/b.txt", "b\n")]);
    desk.sandbox.sh(
        &desk.sandbox.root,
        "git clone -q project sparse; git -C sparse sparse-checkout set --sparse-index in
         git clone -q --depth 1 file://$PWD/project shallow; git -C shallow update-index --split-index
         for name in sha unborn plain; do mkdir -p $name/in; echo a > $name/in/a.txt; done; git init -q unborn
         cd sha; git init -q --object-format=sha256; git add .; git commit -qm Start",
    );
    for name in ["sparse", "shallow", "sha", "unborn", "plain"] {
        let chat = desk.chat_in(&desk.sandbox.root.join(name), json!({ "worktree": false }));
        let turn = chat.turn("@@exec echo more >> in/a.txt");
        assert_eq!(chat.changed(json!({})), ["in/a.txt"], "{name}");
        chat.call("chat.rewind", json!({ "runId": turn, "confirm": true }));
        assert_eq!(
            chat.sh("cat in/a.txt; ls"),
            if name == "shallow" {
                "a\nREADME.md\nin\nout"
            } else if name == "sparse" {
                "a\nREADME.md\nin"
            } else {
                "a\nin"
            }
        );
    }
}

#[test]
fn a_waiting_summary_answers_at_each_change_in_any_folder() {
    let desk = Desk::new(&[(".gitignore", "build/\n")]);
    let chat = desk.chat();
    let summary =
        |after: &Value| desk.engine.begin("changes.summary", json!({ "sessionKeys": [chat.key], "after": after }));
    let mut last = summary(&Value::Null).result();
    assert_eq!(last["sessions"][0]["files"], 0);
    for (script, added) in [
        ("mkdir -p build a/b; echo x > build/x; echo 1 > a/b/c", 1),
        ("echo 2 >> a/b/c", 2),
        ("mv a z; echo 3 >> z/b/c", 3),
        ("echo 4 >> z/b/c", 4),
    ] {
        let mut waiting = summary(&last["version"]);
        chat.sh(script);
        loop {
            last = waiting.result();
            if last["sessions"][0]["added"] == added {
                break;
            }
            waiting = summary(&last["version"]);
        }
    }
    let waiting = summary(&last["version"]);
    summary(&Value::Null).result();
    assert_eq!(waiting.result(), last);
}

#[test]
fn a_file_is_viewed_until_it_changes_again() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    chat.sh("echo 1 > a.txt");
    chat.call("changes.markViewed", json!({ "path": "a.txt", "after": chat.file("a.txt")["after"], "viewed": true }));
    assert_eq!(chat.file("a.txt")["viewed"], true);
    chat.sh("echo 2 > a.txt");
    assert_eq!(chat.file("a.txt")["viewed"], false);
}

#[test]
fn comments_outlast_a_crash_and_go_as_one_message() {
    let desk = Desk::new(&[]);
    let key = desk.chat().key;
    let comment = |params| desk.open(&key).call("comments.set", params);
    let first = comment(json!({ "path": "b.rs", "line": 9, "quote": "  go()", "text": "Wrong" }));
    comment(json!({ "id": first["id"], "path": "b.rs", "line": 9, "quote": "  go()", "text": "Check the result" }));
    comment(json!({ "path": "a.rs", "line": 2, "removed": true, "text": "Keep this" }));

    let desk = desk.restart(None);
    let chat = desk.open(&key);
    desk.engine.wait_for_turn(text(&chat.call("comments.send", json!({}))["runId"]));
    insta::assert_snapshot!(chat.said().concat(), @r"
    Please address these comments on your changes.

    a.rs:2 (a removed line, by its old number)
    Keep this

    b.rs:9
    > go()
    Check the result
    ");
    assert_eq!(chat.refusal("comments.send", json!({}))["code"], "invalid_state");
}

#[test]
fn a_reviewer_gets_the_task_and_the_diff_and_goes_with_its_subject() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    assert_mentions(&chat.refusal("changes.review", json!({ "agentId": "scripted" })), "no changes");
    chat.turn("Add kiwi\n@@exec echo mango > a.txt");
    let created = chat.call("changes.review", json!({ "agentId": "scripted" }));
    let reviewer = desk.open(text(&created["key"]));
    assert!(reviewer.said()[0].contains("> Add kiwi") && reviewer.said()[0].contains("> +mango"));
    assert_eq!(
        (&reviewer.folder, &desk.engine.session(&reviewer.key)["permissionMode"]),
        (&chat.folder, &json!("ask"))
    );
    assert_eq!(desk.engine.call("projects.list", json!({}))["projects"][0]["worktree"], true);
    assert_eq!(desk.engine.call("sessions.delete", json!({ "key": chat.key })), json!({ "deleted": true }));
    assert_eq!(desk.engine.call("sessions.list", json!({}))["sessions"], json!([]));
}
