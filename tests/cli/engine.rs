use coppice_testkit::{Value, json, text, write};
use insta::assert_snapshot;

use crate::{User, shown};

#[test]
fn commands_that_race_start_one_engine() {
    let user = User::new();
    let racing = [(); 8].map(|()| user.command(&["call", "engine.status"]).spawn().unwrap());
    let statuses = racing.map(|child| String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap());
    assert!(statuses[0].parse::<Value>().unwrap()["pid"].is_u64());
    assert!(statuses.iter().all(|status| *status == statuses[0]), "{statuses:?}");
    assert_snapshot!(user.run(&["quit"]), @"
    Coppice has stopped.
    --- stderr
    --- exit status: 0
    ");
    assert_snapshot!(user.run(&["quit"]), @"
    Coppice is not running.
    --- stderr
    --- exit status: 0
    ");
}

#[test]
fn a_killed_engine_is_replaced_by_the_next_command() {
    let user = User::new();
    let engine = user.sandbox.start();
    let killed = engine.pid();
    engine.kill();
    assert_ne!(user.json(&["call", "engine.status"])["pid"], killed);
}

#[test]
fn call_prints_the_result_or_the_error_as_json() {
    let user = User::new();
    assert_snapshot!(user.pipe("{\n\"archived\": true\n}", &["call", "sessions.list", "-"]), @r#"
    {"sessions":[]}
    --- stderr
    --- exit status: 0
    "#);
    assert_snapshot!(user.run(&["call", "tabs.open", r#"{"sessionKey":"nobody"}"#]), @r#"
    --- stderr
    {"code":"not_found","data":{"nextSteps":["List the sessions with `coppice ls`."]},"message":"Session not found: nobody"}
    --- exit status: 1
    "#);
    assert_snapshot!(user.run(&["call", "tabs.open", "{sessionKey}"]), @r#"
    --- stderr
    {"code":"invalid_params","data":{"nextSteps":["Quote them for the shell, as in: coppice call sessions.list '{\"archived\":true}'"]},"message":"The parameters are not JSON: key must be a string at line 1 column 2"}
    --- exit status: 1
    "#);
}

#[test]
fn the_shell_that_started_the_engine_lends_its_variables_to_its_own_project_only() {
    let user = User::new();
    user.command(&["ls"]).env("SHOP_SECRET", "kiwi").output().unwrap();
    write(user.sandbox.root.join("user/.profile"), "export FROM_LOGIN=yes");
    let other = user.sandbox.repository("other", &[]);
    let task = "@@env SHOP_SECRET\n@@env FROM_LOGIN";
    assert!(user.run(&["run", "-a", "scripted", task]).starts_with("kiwi\nunset\n"));
    assert!(user.run(&["run", "-a", "scripted", "-C", other.to_str().unwrap(), task]).starts_with("unset\nyes\n"));
}

#[test]
fn with_a_session_s_variables_no_engine_is_started() {
    let user = User::new();
    let mut command = user.command(&["ls"]);
    command.env("COPPICE_SOCKET", user.sandbox.root.join("gone.sock")).env("COPPICE_TOKEN", "old");
    assert_snapshot!(shown(command.output().unwrap()), @"
    --- stderr
    error: No engine answers at [tmp]/gone.sock: No such file or directory (os error 2)
      Open Coppice, or run `coppice serve`.
    --- exit status: 1
    ");
    assert!(!user.sandbox.home.join("engine.json").exists());
}

#[test]
fn serve_stops_cleanly_when_it_is_told_to_terminate() {
    let user = User::new();
    let mut engine = user.sandbox.start();
    engine.create_session(&user.repository, json!({}));
    user.sandbox.sh("/", &format!("kill -TERM {}", engine.pid()));
    assert!(engine.exit_status().success());
    assert!(!coppice_testkit::is_alive(user.sandbox.agent_pids()[0]));
    assert!(!user.sandbox.home.join("engine.json").exists());
}

#[test]
fn doctor_fails_only_for_what_stops_work() {
    let user = User::new();
    user.sandbox.configure("[agents.mine]\nprotocol = 'acp'\ncommand = ['no-such-agent']");
    let report = user.json(&["doctor"]);
    let status = |name: &str| {
        report["checks"]
            .as_array()
            .unwrap()
            .iter()
            .find(|check| check["name"] == name)
            .map(|check| text(&check["status"]))
    };
    assert_eq!(["store", "git", "scripted", "mine"].map(|name| status(name).unwrap()), ["ok", "ok", "ok", "warning"]);

    user.sandbox.configure("idle_seconds = 'soon'");
    let printed = user.run(&["doctor"]);
    assert!(printed.contains("failed   settings: ") && printed.ends_with("exit status: 1"), "{printed}");
}

#[test]
fn open_with_no_display_says_so() {
    assert_snapshot!(User::new().run(&["open"]), @"
    --- stderr
    error: The window cannot open: there is no display.
      Follow a session here with `coppice log --follow`.
    --- exit status: 1
    ");
}
