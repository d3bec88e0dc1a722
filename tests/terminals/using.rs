use std::path::Path;

use coppice_testkit::{Client, Value, each, json, text, write};

use crate::project;
use crate::screen::Screen;

#[test]
fn a_shell_runs_in_the_sessions_worktree_with_its_variables_and_the_cli() {
    let (sandbox, repository, engine) = project(&[]);
    let key = engine.create_session(&repository, json!({}));
    let session = engine.session(&key);
    let cwd = text(&session["spawnedCwd"]);
    let mut shell = Screen::open(&engine, Path::new(cwd), Value::Null);

    assert_eq!(shell.expand("$(pwd) $COPPICE_WORKTREE $TERM"), format!("{cwd} {cwd} xterm-256color"));
    assert_eq!(shell.expand("$COPPICE_TERMINAL"), shell.handle);
    assert_eq!(shell.expand("$COPPICE_HOME:$COPPICE_TOKEN"), format!("{}:", sandbox.home.display()));
    assert!(shell.expand("$(coppice terminal ls)").contains(&shell.handle));
    assert!(shell.handle.starts_with("term_"));
    assert_eq!((&shell.record()["sessionKey"], &shell.record()["title"]), (&json!(key), &json!("bash")));
}

#[test]
fn a_resize_reaches_the_program() {
    let (_sandbox, repository, engine) = project(&[]);
    let command = "trap 'stty size' WINCH; stty size; while :; do read line; done";
    let created = engine.call("terminals.create", json!({ "cwd": repository, "command": command, "cols": 101 }));
    let mut screen = Screen::of(&engine, text(&created["handle"]));
    screen.until("24 101");
    screen.call("terminals.resize", json!({ "cols": 132, "rows": 50 }));
    screen.enter("");
    screen.until("50 132");
}

#[test]
fn a_list_of_words_is_not_read_by_a_shell_and_its_output_stays_after_it_ends() {
    let (_sandbox, repository, engine) = project(&[]);
    let mut screen = Screen::open(&engine, &repository, json!(["sh", "-c", "echo \"$0\"; exit 3", "$HOME; größe 木"]));
    assert_eq!(screen.exit_code(), 3);
    assert_eq!(screen.until("\r\n"), "$HOME; größe 木");
    let end = screen.call("terminals.read", json!({}))["next"].take();
    assert_eq!(screen.call("terminals.read", json!({ "from": end, "wait": true }))["ended"], true);
    let refusal = engine.refusal("terminals.write", json!({ "handle": screen.handle, "text": "x" }));
    assert_eq!(refusal["code"], "invalid_state");
    screen.call("terminals.close", json!({}));
    assert_eq!(screen.record(), Value::Null);
}

#[test]
fn another_client_finds_the_shell_and_its_scrollback() {
    let (sandbox, repository, _engine) = project(&[]);
    let first = Client::connect(&sandbox.home);
    let mut shell = Screen::open(&first, &repository, Value::Null);
    assert_eq!(shell.expand("${kept:=42}"), "42");
    drop(first);

    let second = Client::connect(&sandbox.home);
    let listed = second.call("terminals.list", json!({}));
    let mut shell = Screen::of(&second, each(&listed["terminals"], "handle")[0]);
    shell.until("<<42>>");
    assert_eq!(shell.expand("$kept."), "42.");
}

#[test]
fn nothing_typed_run_or_shown_reaches_the_data_directory() {
    let (sandbox, repository, engine) = project(&[]);
    let mut screen = Screen::open(&engine, &repository, json!("TOKEN=hunter2 sh -c 'echo $TOKEN; cat' hunter2"));
    screen.enter("hunter2 again");
    screen.until("hunter2 again");
    screen.record();
    engine.quit();
    assert_eq!(sandbox.sh(&sandbox.home, "grep -rla hunter2 . || true"), "");
    assert_ne!(sandbox.sh(&sandbox.home, "grep -rla terminal.changed ."), "");
}

#[test]
fn the_run_command_starts_only_as_it_was_trusted() {
    let (_sandbox, repository, engine) = project(&[]);
    let run = json!({ "cwd": repository, "run": true });
    let settings = repository.join(".coppice/config.toml");
    assert_eq!(engine.refusal("terminals.create", run.clone())["code"], "not_found");
    write(&settings, "run = 'echo serving'");
    assert_eq!(engine.refusal("terminals.create", run.clone())["code"], "untrusted");
    engine.call("projects.trust", json!({ "cwd": repository }));
    Screen::of(&engine, text(&engine.call("terminals.create", run.clone())["handle"])).until("serving");
    write(&settings, "run = 'echo other'");
    assert_eq!(engine.refusal("terminals.create", run)["code"], "untrusted");
}

#[test]
fn bad_input_is_refused_with_a_next_step_and_leaves_no_terminal() {
    let (_sandbox, cwd, engine) = project(&[]);
    let shell = Screen::open(&engine, &cwd, Value::Null);
    let handle = &shell.handle;
    for (method, params, code) in [
        ("create", json!({ "cwd": cwd.join("missing") }), "invalid_params"),
        ("create", json!({ "cwd": cwd, "command": [] }), "invalid_params"),
        ("create", json!({ "cwd": cwd, "command": " " }), "invalid_params"),
        ("create", json!({ "cwd": cwd, "command": 7 }), "invalid_params"),
        ("create", json!({ "cwd": cwd, "command": "true", "run": true }), "invalid_params"),
        ("create", json!({ "cwd": cwd, "cols": 0 }), "invalid_params"),
        ("create", json!({ "cwd": cwd, "sessionKey": "nobody" }), "not_found"),
        ("create", json!({ "cwd": cwd, "command": ["no-such-program"] }), "start_failed"),
        ("create", json!({ "cwd": cwd, "command": ["./README.md"] }), "start_failed"),
        ("resize", json!({ "handle": handle, "cols": 80, "rows": 1001 }), "invalid_params"),
        ("read", json!({ "handle": handle, "from": u64::MAX }), "invalid_params"),
        ("write", json!({ "handle": handle, "text": "x".repeat((1 << 20) + 1) }), "limit_exceeded"),
        ("close", json!({ "handle": "term_none" }), "not_found"),
    ] {
        let refusal = engine.refusal(&format!("terminals.{method}"), params);
        assert!(refusal["code"] == code && refusal["data"]["nextSteps"][0].is_string(), "{method}: {refusal}");
    }
    assert_eq!(each(&engine.call("terminals.list", json!({}))["terminals"], "handle"), [handle]);
}
