//! A task's preamble reaches an agent as text, and never a shell or a menu.

use std::fs;
use std::path::Path;

use coppice_testkit::{Client, Value, eventually, json, text, write};

use crate::agents::script;
use crate::lab::{Lab, offline};
use crate::project;
use crate::screen::Screen;

/// The parameters that give a new task to the terminal.
fn dispatch(engine: &Client, cwd: &Path, screen: &Screen, spec: &str) -> Value {
    let run = engine.call("orchestration.runCreate", json!({ "objective": "Ship it", "cwd": cwd }));
    let task = engine.call("orchestration.taskCreate", json!({ "run": run["run"]["id"], "spec": spec }));
    json!({ "task": task["task"]["id"], "to": screen.handle, "inject": true })
}

/// Starts a script that passes for Claude, in a shell that runs each line that it is given.
fn stand_in<'a>(engine: &'a Client, cwd: &Path, body: &str) -> Screen<'a> {
    script(cwd.join("claude"), &format!("#!/bin/sh\n{body}\n"));
    let mut shell = Screen::open(engine, cwd, json!(["sh", "-i"]));
    shell.enter("./claude");
    shell.until("up\r\n");
    shell
}

#[test]
fn a_long_paste_arrives_whole_in_brackets_that_it_cannot_close() {
    let (_sandbox, cwd, engine) = project(&[]);
    let shell = stand_in(&engine, &cwd, r"printf '\033[?2004h'; echo up; cat > heard");
    let long = "木".repeat(5000);
    engine.call("orchestration.dispatch", dispatch(&engine, &cwd, &shell, &format!("a\x1b[201~\x03\x04b\r\n{long}")));

    let heard = || String::from_utf8_lossy(&fs::read(cwd.join("heard")).unwrap()).into_owned();
    eventually("Enter has been written down", || heard().ends_with("\x1b[201~\n"));
    assert!(heard().starts_with("\x1b[200~") && heard().contains(&format!("a[201~b\n{long}\n")));
    assert_eq!(heard().matches('\x1b').count(), 2);
}

#[test]
fn an_agent_that_takes_no_brackets_gets_one_line() {
    let (_sandbox, cwd, engine) = project(&[]);
    let mut shell = stand_in(&engine, &cwd, r#"stty -echo; echo up; read -r line; echo "$line""#);
    engine.call("orchestration.dispatch", dispatch(&engine, &cwd, &shell, "first\nsecond"));
    shell.until("first second");
}

#[test]
fn what_an_agent_leaves_unread_is_never_run_by_the_shell() {
    let (_sandbox, cwd, engine) = project(&[]);
    let reads_until_the_command = r#"while read -r line && [ "$line" != last ]; do :; done"#;
    let mut shell = stand_in(&engine, &cwd, &format!(r"printf '\033[?2004h'; echo up; {reads_until_the_command}"));
    let refusal = engine.refusal("orchestration.dispatch", dispatch(&engine, &cwd, &shell, "last\ntouch a\ntouch b"));
    assert_eq!(refusal["code"], "inject_rejected");
    shell.enter("");
    assert_eq!(shell.expand("$(ls a b 2>/dev/null)"), "");
}

#[test]
fn an_agent_that_does_not_read_is_refused_and_the_text_is_taken_back() {
    let (_sandbox, cwd, engine) = project(&[]);
    let mut shell = stand_in(&engine, &cwd, r#"echo up; until [ -e gate ]; do sleep 0.1; done; read l; echo "($l)""#);
    let refusal = engine.refusal("orchestration.dispatch", dispatch(&engine, &cwd, &shell, "Do it"));
    assert!(refusal["code"] == "inject_rejected" && text(&refusal["message"]).contains("not reading"), "{refusal}");
    write(cwd.join("gate"), "");
    shell.enter("mine");
    shell.until("(mine)");
}

/// The program asks whether to trust its folder. `accept` says yes, and then it shows `prompt`.
fn a_real_agent_gets_its_task_only_at_its_prompt(agent: &'static str, accept: &[&str], prompt: &str) {
    let Lab { sandbox, user, .. } = Lab::new(agent);
    let settings = json!({ "hasCompletedOnboarding": true, "customApiKeyResponses": { "approved": ["mock"] } });
    write(user.join(".claude.json"), settings.to_string());
    let (cwd, engine) = (sandbox.repository("project", &[]), sandbox.start());
    let mut shell = Screen::open(&engine, &cwd, Value::Null);
    let params = dispatch(&engine, &cwd, &shell, "Greet the zebra.\n@@say Hello");
    shell.enter(agent);
    shell.until("folder?");
    assert_eq!(shell.record()["agentId"], agent);
    let refusal = engine.refusal("orchestration.dispatch", params.clone());
    assert!(refusal["code"] == "inject_rejected" && text(&refusal["message"]).contains("not at its prompt"));

    accept.iter().for_each(|key| shell.press(key));
    shell.until(prompt);
    assert_eq!(engine.call("orchestration.dispatch", params)["dispatch"]["agent"], agent);
    eventually("the model has been sent the task", || {
        fs::read_to_string(user.join("requests.jsonl")).is_ok_and(|sent| sent.contains(r"Greet the zebra.\n@@say"))
    });
}

#[test]
fn claude_gets_its_task_only_at_its_prompt() {
    offline(|| a_real_agent_gets_its_task_only_at_its_prompt("claude", &["\x1b[B", "\r"], "shift+tab"));
}

#[test]
fn codex_gets_its_task_only_at_its_prompt() {
    offline(|| a_real_agent_gets_its_task_only_at_its_prompt("codex", &["\r"], "state=idle"));
}
