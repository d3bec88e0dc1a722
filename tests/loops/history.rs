//! Each iteration's diff.

use coppice_testkit::{each, json, text, write};

use crate::{DONE, Desk, WORK, sandbox};

#[test]
fn a_diff_holds_what_its_iteration_changed_whether_or_not_that_was_committed() {
    let first = "@@exec echo two >> README.md; echo new > 'größe 木.txt'; echo x > build.log; git commit -qam Add";
    let second = format!("@@exec rm README.md; mkdir README.md; echo in > README.md/a; ln -s /etc link\n{DONE}");
    let desk = Desk::within(sandbox(&[first, &second]), &[(".gitignore", "*.log\n")]);
    write(desk.cwd.join("before.txt"), "the user's own");
    let id = desk.run(json!({}))["id"].take();
    let first = desk.iteration(id.clone(), 1);
    assert_eq!(each(&first["findings"]["diffs"], "path"), ["README.md", "größe 木.txt"]);
    assert_eq!(first["findings"]["diffs"][0]["patch"], "@@ -1 +1,2 @@\n # Project\n+two\n");
    assert_eq!((&first["iteration"]["files"], &first["iteration"]["added"]), (&json!(2), &json!(2)));
    assert_eq!(each(&desk.iteration(id, 2)["findings"]["diffs"], "path"), ["README.md", "README.md/a", "link"]);
}

#[test]
fn the_repositorys_own_rules_decide_what_has_changed() {
    let edits = r"@@exec printf 'one\r\ntwo\r\n' > crlf.txt; touch README.md; echo x > private.txt; mkfifo pipe";
    let files = [("crlf.txt", "one\n"), (".gitattributes", "crlf.txt text eol=crlf\n")];
    let desk = Desk::within(sandbox(&[&format!("{edits}\n{DONE}")]), &files);
    write(desk.repository.join(".git/info/exclude"), "private.txt\n");
    let diffs = desk.iteration(desk.run(json!({}))["id"].take(), 1)["findings"]["diffs"].take();
    assert_eq!((each(&diffs, "path"), each(&diffs, "patch")), (vec!["crlf.txt"], vec!["@@ -1 +1,2 @@\n one\n+two\n"]));
}

#[test]
fn the_repository_gains_no_object_and_its_index_is_untouched() {
    let desk = Desk::new(&[WORK, DONE]);
    let state = || desk.sandbox.sh(&desk.cwd, "git count-objects; cksum < $(git rev-parse --git-path index)");
    let before = state();
    assert_eq!(desk.run(json!({ "verifier": "judge" }))["status"], "completed");
    assert_eq!(state(), before);
}

#[test]
fn work_in_a_huge_file_or_a_submodule_is_progress() {
    let huge = "@@exec head -c 9000000 /dev/urandom > data.bin";
    let inside = "@@exec echo more >> library/README.md";
    let sandbox = sandbox(&[huge, huge, huge, inside, inside, inside, DONE]);
    sandbox.repository("library", &[]);
    let repository = sandbox.repository("app", &[]);
    sandbox.sh(&repository, "git -c protocol.file.allow=always submodule add -q ../library && git commit -qm Add");
    let desk = Desk::within(sandbox, &[]);
    let key = desk.engine.create_session(&repository, json!({ "agentId": "worker" }));
    assert_eq!(desk.run(json!({ "sessionKey": key }))["status"], "completed");
}

#[test]
fn it_works_outside_a_repository_and_in_every_kind_of_one() {
    let kinds = [
        "true",
        "git init -q",
        "git init -q --object-format=sha256 && git add . && git commit -qm Start",
        "git init -q && git add . && git commit -qm Start && git update-index --split-index",
        "git init -q --ref-format=reftable && git add . && git commit -qm Start",
        "git init -q && git config feature.manyFiles true && git add . && git commit -qm Start",
        "git init -q && git add . && git commit -qm Start && touch new && git add -N new && git init -q nested",
        "git init -q && git add . && git commit -qm Start && echo 1 > left/out.txt && git stash -q \
         && echo 2 > left/out.txt && git commit -qam Clash && ! git stash pop -q",
        "git init -q && git add . && git commit -qm Start && git sparse-checkout set --sparse-index kept",
    ];
    let desk = Desk::new(&[&format!("{WORK}\n{DONE}")]);
    for (index, kind) in kinds.iter().enumerate() {
        let folder = desk.sandbox.root.join(format!("folder: {index}"));
        write(folder.join("left/out.txt"), "text");
        desk.sandbox.sh(&folder, kind);
        let key = desk.engine.create_session(&folder, json!({ "agentId": "worker", "worktree": false }));
        let ended = desk.run(json!({ "sessionKey": key, "verifier": "judge" }));
        assert_eq!(ended["status"], "completed", "{kind}: {ended}");
        let findings = desk.iteration(text(&ended["id"]), 1)["findings"].take();
        assert_eq!(each(&findings["diffs"], "path"), ["work.txt"], "{kind}: {findings}");
    }
}
