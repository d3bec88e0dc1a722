use coppice_testkit::{json, text, write};
use insta::assert_snapshot;

use crate::{User, shown};

#[test]
fn run_streams_the_agent_s_words_apart_from_its_doings() {
    let task = "Fix the cart\n@@think hidden\n@@say Looking\n@@exec exit 3\n@@write cart.js fixed\n@@say Done";
    assert_snapshot!(User::new().run(&["run", "-a", "scripted", task]), @"
    Looking
    Done
    --- stderr
    Making a worktree
    Starting scripted
    [run] exit 3
    [run] exit 3 (failed with 3)
    [edit] cart.js (+1 -0)
    Session [ key  ] is in [tmp]/data/worktrees/[repo]/fix-cart
    --- exit status: 0
    ");
}

#[test]
fn a_failed_start_and_a_failed_turn_say_why_and_fail() {
    let user = User::new();
    assert_snapshot!(user.run(&["run", "-a", "scripted", "--here", "@@reject That is not for me."]), @"
    --- stderr
    Starting scripted
    error: That is not for me.
      Try again.
      Your prompt is kept in the window, and in `coppice call drafts.list`.
    --- exit status: 1
    ");
    assert_snapshot!(user.run(&["run", "-a", "scripted", "--here", "@@fail Out of ideas."]), @"
    working
    --- stderr
    Starting scripted
    error: Out of ideas.
      Try again.
    Session [ key  ] is in [tmp]/shop
    --- exit status: 1
    ");
    assert_snapshot!(user.run(&["continue", "@@fail"]), @"
    ok
    --- stderr
    --- exit status: 0
    ");
}

#[test]
fn outside_a_repository_it_offers_to_work_in_the_folder() {
    let user = User::new();
    assert_snapshot!(user.run(&["run", "-a", "scripted", "-C", "../user", "Tidy up"]), @"
    --- stderr
    Making a worktree
    error: [tmp]/user is not in a git repository, so it cannot have a worktree.
      Work in the folder itself, with `coppice run --here` or `worktree: false`.
      Or run `git init` and make a first commit.
      Your prompt is kept in the window, and in `coppice call drafts.list`.
    --- exit status: 1
    ");
}

#[test]
fn the_message_can_be_piped_in_and_the_project_s_last_agent_is_the_default() {
    let user = User::new();
    user.start("First");
    assert!(user.pipe("\u{feff}Second\r\n@@say piped\r\n", &["run"]).starts_with("piped\n--- stderr"));
    assert_snapshot!(user.pipe("@@say again", &["send", "second"]), @"
    again
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(user.pipe("", &["send", "second"]), @"
    --- stderr
    error: The message is empty.
      Say what the agent should do.
    --- exit status: 1
    ");
}

#[test]
fn json_gives_the_result_with_how_the_turn_ended() {
    let user = User::new();
    let ran = user.json(&[
        "run",
        "-a",
        "scripted",
        "--name",
        "cart",
        "--mode",
        "PLAN",
        "--model",
        "large",
        "@@mode\n@@model",
    ]);
    assert_eq!((text(&ran["status"]), text(&ran["worktree"]["branch"])), ("ok", "coppice/cart"));
    let log = user.json(&["log", text(&ran["key"]), "-n", "2"]);
    assert_eq!(coppice_testkit::each(&log["items"], "text"), ["plan", "large"]);
    assert_snapshot!(user.run(&["send", "nobody", "hello", "--json"]), @r#"
    --- stderr
    {"code":"not_found","data":{"nextSteps":["List them with `coppice ls`."]},"message":"No session matches \"nobody\"."}
    --- exit status: 1
    "#);
}

#[test]
fn an_agent_s_escape_codes_never_reach_the_terminal() {
    let user = User::new();
    let printed = user.run(&["run", "-a", "scripted", "Title \x1b[2J\n@@say \x1b]0;owned\x07 a\rb"])
        + &user.run(&["ls"])
        + &user.run(&["log", "title"]);
    assert!(printed.contains(r"\u{1b}]0;owned\u{7} a\rb") && !printed.contains(['\x1b', '\x07', '\r']), "{printed:?}");
}

#[test]
fn an_answer_longer_than_events_carry_is_printed_whole() {
    let user = User::new();
    let wanted: String = (1..=60_000).map(|number| format!("{number} ")).collect();
    assert!(user.run(&["run", "-a", "scripted", "@@stream 60000"]).starts_with(&format!("{wanted}\n--- stderr")));
}

#[test]
fn an_image_is_attached_and_a_file_that_is_none_is_named() {
    let user = User::new();
    write(user.repository.join("shot.gif"), b"GIF89a\x01\x00\x01\x00\x00\x00\x00;");
    assert!(user.run(&["run", "-a", "scripted", "-i", "shot.gif", "@@images"]).starts_with("1\n"));
    assert_snapshot!(user.run(&["run", "-a", "scripted", "-i", "README.md", "Look"]), @"
    --- stderr
    error: README.md: That file is not a PNG, JPEG, GIF or WebP image.
      Convert it, or name the file in the message instead.
    --- exit status: 1
    ");
}

#[test]
fn with_no_terminal_an_approval_is_answered_by_another_command() {
    let user = User::new();
    let engine = user.sandbox.start();
    let key = engine.create_session(&user.repository, json!({ "title": "Cart" }));
    let sending = user.command(&["send", "cart", "@@run echo hi\n@@say Done"]).spawn().unwrap();
    engine.next_approval(&key);
    assert_snapshot!(user.run(&["approvals"]), @"
    Session [ key  ]
    The agent wants to run:
      echo hi
    Answer in the window, or with `coppice answer ask_[id] allow|always|deny`.
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(user.run(&["answer", "cart", "allow"]), @"
    The agent wants to run:
      echo hi
    Allowed.
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(shown(sending.wait_with_output().unwrap()), @"
    Done
    --- stderr
    [run] echo hi
    The agent wants to run:
      echo hi
    Answer in the window, or with `coppice answer ask_[id] allow|always|deny`.
    --- exit status: 0
    ");
}

#[test]
fn a_queued_message_prints_only_its_own_answer() {
    let user = User::new();
    let engine = user.sandbox.start();
    engine.create_session(&user.repository, json!({ "message": "Cart\n@@say one\n@@hold gate\n@@say two" }));
    let sending = user.command(&["send", "cart", "@@say mine"]).spawn().unwrap();
    engine.event("queue.changed", |_| true);
    user.sandbox.open_gate("gate");
    assert_snapshot!(shown(sending.wait_with_output().unwrap()), @"
    mine
    --- stderr
    Queued behind earlier messages.
    --- exit status: 0
    ");
}

#[test]
fn a_quit_during_the_turn_is_told_and_fails_the_command() {
    let user = User::new();
    let engine = user.sandbox.start();
    engine.create_session(&user.repository, json!({ "title": "Cart" }));
    let sending = user.command(&["send", "cart", "@@think hm\n@@hold never"]).spawn().unwrap();
    engine.event("turn.started", |_| true);
    engine.quit();
    assert_snapshot!(shown(sending.wait_with_output().unwrap()), @"
    --- stderr
    error: Coppice stopped during the turn.
      Carry on with `coppice continue [ key  ]`.
    --- exit status: 1
    ");
}
