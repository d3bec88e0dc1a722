use std::path::PathBuf;

use coppice_testkit::{text, write};
use insta::assert_snapshot;

use crate::User;

fn create(user: &User, name: &str) -> PathBuf {
    text(&user.json(&["worktree", "create", name])["path"]).into()
}

#[test]
fn a_worktree_is_made_archived_restored_and_purged() {
    let user = User::new();
    assert_snapshot!(user.run(&["worktree", "create", "cart"]), @"
    [tmp]/data/worktrees/[repo]/cart
    --- stderr
    --- exit status: 0
    ");
    let folder = PathBuf::from(text(&user.json(&["worktree", "path", "coppice/cart"])["path"]));
    write(folder.join("notes.txt"), "draft");
    assert_snapshot!(user.run(&["worktree", "ls"]), @"
    NAME  PROJECT  BRANCH        OWNER   PATH
    cart  shop     coppice/cart  manual  [tmp]/data/worktrees/[repo]/cart
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(user.run(&["worktree", "rm", "cart"]), @"
    Archived cart. Undo with `coppice worktree restore cart`.
    --- stderr
    --- exit status: 0
    ");
    let archive = user.run(&["worktree", "ls", "--archived"]);
    assert!(archive.lines().nth(1).is_some_and(|row| row.starts_with("cart") && row.ends_with(" yes")), "{archive}");
    assert_snapshot!(user.run(&["worktree", "gc"]), @"
    Worktrees archived: 0
    Leftovers cleared: 0
    Snapshots pruned: 0
    --- stderr
    --- exit status: 0
    ");
    user.json(&["worktree", "restore", "cart"]);
    assert_eq!(std::fs::read_to_string(folder.join("notes.txt")).unwrap(), "draft");

    user.json(&["worktree", "rm", folder.to_str().unwrap()]);
    assert_snapshot!(user.run(&["worktree", "purge", "cart"]), @"
    --- stderr
    error: cart was not purged, since that cannot be undone.
      Add --yes if you mean it.
    --- exit status: 1
    ");
    assert_snapshot!(user.run(&["worktree", "purge", "cart", "--yes"]), @"
    Purged cart.
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(user.run(&["worktree", "restore", "cart"]), @r#"
    --- stderr
    error: No worktree matches "cart".
      List them with `coppice worktree ls`, with or without --archived.
    --- exit status: 1
    "#);
}

#[test]
fn setup_is_skipped_until_the_project_is_trusted() {
    let user = User::new();
    write(user.repository.join(".coppice/config.toml"), "setup = 'echo installing'");
    assert_snapshot!(user.run(&["worktree", "create", "one"]), @"
    [tmp]/data/worktrees/[repo]/one
    --- stderr
    Setup was skipped: This project's commands are new or have changed. Trust the project to run its setup. Run `coppice trust`.
    --- exit status: 0
    ");
    assert_snapshot!(user.run(&["trust"]), @"
    Trusted [tmp]/shop, as it now stands.
      setup: echo installing
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(user.run(&["run", "-a", "scripted", "Two"]), @"
    ok
    --- stderr
    Making a worktree
    [run] Setup: echo installing
    installing
    Starting scripted
    Session [ key  ] is in [tmp]/data/worktrees/[repo]/two
    --- exit status: 0
    ");
}

#[test]
fn a_merge_says_why_it_did_not_happen_and_can_be_undone_when_it_did() {
    let user = User::new();
    let [one, two] = ["one", "two"].map(|name| create(&user, name));
    write(one.join("cart.js"), "one\n");
    write(two.join("cart.js"), "two\n");
    let failed = user.run(&["worktree", "merge", "one", "--check", "echo 2 tests failed; exit 1"]);
    assert!(
        failed.starts_with("one was not merged into main: the check failed.")
            && failed.contains("\n  2 tests failed\n"),
        "{failed}"
    );
    assert!(failed.contains("New file: cart.js") && failed.ends_with("exit status: 1"), "{failed}");
    assert_snapshot!(user.run(&["worktree", "merge", "one", "--strategy", "squash"]), @"
    Merged one into main, now at [commit]. Undo with `coppice worktree undo-merge one`.
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(user.run(&["worktree", "merge", "two"]), @"
    two was not merged into main: there is a conflict.
    The changes conflict with main.
      cart.js
    --- stderr
    New file: cart.js
    --- exit status: 1
    ");
    assert_snapshot!(user.run(&["worktree", "undo-merge", "one"]), @"
    main is back at [commit].
    --- stderr
    --- exit status: 0
    ");
    assert!(!user.repository.join("cart.js").exists());
}
