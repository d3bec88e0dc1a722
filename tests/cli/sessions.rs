use std::io::{BufRead, BufReader};

use insta::assert_snapshot;

use crate::User;

#[test]
fn sessions_are_listed_and_named_by_title_or_unique_prefix() {
    let user = User::new();
    assert_snapshot!(user.run(&["ls"]), @r#"
    No sessions. Start one with `coppice run "a task"`.
    --- stderr
    --- exit status: 0
    "#);
    for title in ["Fix cart", "Fix cart totals", "修复登录"] {
        user.start(title);
    }
    assert_snapshot!(user.run(&["ls"]), @"
    KEY       STATUS  AGENT     PROJECT  BRANCH                   UPDATED  TITLE
    [ key  ]  idle    scripted  shop     coppice/fix-cart         [age]    Fix cart
    [ key  ]  idle    scripted  shop     coppice/fix-cart-totals  [age]    Fix cart totals
    [ key  ]  idle    scripted  shop     coppice/xiu-fu-deng-lu   [age]    修复登录
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(user.run(&["stop", "fix"]), @r#"
    --- stderr
    error: "fix" matches 2. Name one of them:
      [ key  ]  Fix cart
      [ key  ]  Fix cart totals
    --- exit status: 1
    "#);
    assert_snapshot!(user.run(&["stop", ""]), @r#"
    --- stderr
    error: No session matches "".
      List them with `coppice ls`.
    --- exit status: 1
    "#);
    let key = user.json(&["ls"])["sessions"][2]["key"].take();
    for (name, title) in
        [("FIX CART", "Fix cart"), ("fix cart t", "Fix cart totals"), (&key.as_str().unwrap()[..6], "修复登录")]
    {
        assert!(user.run(&["stop", name]).starts_with(&format!("Stopped \"{title}\".")));
    }
}

#[test]
fn log_prints_the_conversation_even_of_a_deleted_session() {
    let user = User::new();
    user.start("Cart\n@@think Let me see\n@@plan +Read, >Write, Test\n@@exec echo hi\n@@write a.txt new\n@@say Done");
    user.json(&["send", "cart", "Thanks"]);
    user.json(&["rm", "cart"]);
    assert_snapshot!(user.run(&["log", "cart"]), @"
    [you]
    Cart
    @@think Let me see
    @@plan +Read, >Write, Test
    @@exec echo hi
    @@write a.txt new
    @@say Done
    [x] Read
    [>] Write
    [ ] Test
    [run] echo hi
    [edit] a.txt (+1 -0)
    [agent]
    Done

    [you]
    Thanks
    [agent]
    ok
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(user.run(&["log", "cart", "--full", "-n", "7"]), @"
    [thinking]
    Let me see
    [x] Read
    [>] Write
    [ ] Test
    [run] echo hi
    hi
    [edit] a.txt (+1 -0)
      a.txt
      @@ -0,0 +1 @@
      +new
    [agent]
    Done

    [you]
    Thanks
    [agent]
    ok
    --- stderr
    --- exit status: 0
    ");
}

#[test]
fn log_follows_what_comes() {
    let user = User::new();
    user.start("Cart");
    let mut following = user.command(&["log", "cart", "--follow"]).spawn().unwrap();
    let mut lines = BufReader::new(following.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.by_ref().take(2).collect::<Vec<_>>(), ["[you]", "Cart"]);
    user.json(&["send", "cart", "--detach", "@@say later"]);
    assert_eq!(lines.take(7).collect::<Vec<_>>(), ["[agent]", "ok", "", "[you]", "@@say later", "[agent]", "later"]);
    following.kill().unwrap();
    following.wait().unwrap();
}

#[test]
fn rm_can_be_undone_and_says_when_a_worktree_stays() {
    let user = User::new();
    let folder = user.start("Cart\n@@write notes.txt draft");
    assert_snapshot!(user.run(&["rm", "cart"]), @r#"
    Deleted "Cart". Undo with `coppice restore [ key  ]`.
    --- stderr
    --- exit status: 0
    "#);
    assert!(!folder.exists());
    assert_snapshot!(user.run(&["ls", "--archived"]), @"
    KEY       STATUS   AGENT     PROJECT  BRANCH        UPDATED  TITLE
    [ key  ]  deleted  scripted  shop     coppice/cart  [age]    Cart
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(user.run(&["restore", "cart"]), @r#"
    Restored "Cart" in [tmp]/data/worktrees/[repo]/cart
    --- stderr
    --- exit status: 0
    "#);
    assert_eq!(user.sandbox.sh(&folder, "git worktree lock .; git status --short"), "?? notes.txt");
    assert_snapshot!(user.run(&["rm", "cart"]), @r#"
    Deleted "Cart". Undo with `coppice restore [ key  ]`.
    Its worktree stays at [tmp]/data/worktrees/[repo]/cart. It is locked. Run `git worktree unlock` on it first.
    --- stderr
    --- exit status: 0
    "#);
}
