//! Tasks given to a terminal or a session that the user already has.

use std::os::unix::fs::PermissionsExt;

use coppice_testkit::write;

use crate::*;

/// Does the task that it is pasted, in the folder that the preamble names.
const TERMINAL_AGENT: &str = r#"#!/bin/sh
printf '\033[?2004hready\n'
while read -r line; do
  case $line in *"Work in "*) folder=${line#*Work in }; echo typed > "${folder%%, a checkout*}/typed.txt"; coppice worker done typed;; esac
done
"#;

#[test]
fn an_agent_in_a_terminal_is_given_its_task_and_its_work_is_merged() {
    let project = Project::new();
    let program = project.sandbox.root.join("bin/claude");
    write(&program, TERMINAL_AGENT);
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    let to =
        project.engine.call("terminals.create", json!({ "cwd": project.repository, "command": [program] }))["handle"]
            .take();
    project.engine.call("terminals.read", json!({ "handle": to }));
    project.engine.event("terminal.changed", |data| data["terminal"]["agentId"] == "claude");

    let task = project.task("Type it", json!({ "check": "test -f typed.txt" }));
    assert_eq!(project.call("dispatch", json!({ "task": task, "to": to, "inject": true }))["dispatch"]["to"], to);
    assert_eq!(project.until_attempt_is(&task, "completed")["summary"], "typed");
    assert_eq!(project.files_on_branch(), "README.md typed.txt");
    project.until_no_worker_is_left();
    assert!(!project.repository.join("typed.txt").exists());
}

#[test]
fn a_task_whose_terminal_has_gone_waits_for_the_user() {
    let project = Project::new();
    let [(closed, handle), (crashed, _)] = [(); 2].map(|()| {
        let to =
            project.engine.call("terminals.create", json!({ "cwd": project.repository, "command": "cat" }))["handle"]
                .take();
        let task = project.task("Cart", json!({}));
        project.call("dispatch", json!({ "task": task, "to": to }));
        (task, to)
    });
    project.engine.call("terminals.close", json!({ "handle": handle }));
    project.until_attempt_is(&closed, "stalled");
    let project = project.relaunch(Engine::kill, None);
    assert_mentions(&project.dispatch_of(&crashed)["problem"], "terminal has closed");
    assert_eq!(project.statuses(), ["dispatched"; 2]);
}

#[test]
fn a_session_of_the_user_s_does_a_task_and_stays_theirs() {
    let project = Project::new();
    let key = project.engine.create_session(&project.repository, json!({}));
    let task = project.task(&writes("a.txt"), json!({}));
    project.call("dispatch", json!({ "task": task, "to": key, "inject": true }));
    project.until_attempt_is(&task, "completed");
    assert_eq!(project.files_on_branch(), "README.md a.txt");
    assert_eq!(project.engine.ask(&key, "@@say Still here"), ["Still here"]);
}

#[test]
fn work_that_cannot_be_merged_is_not_called_completed() {
    let project = Project::new();
    let key = project.engine.create_session(&project.repository, json!({ "worktree": false }));
    let task = project.task(&writes("a.txt"), json!({}));
    project.call("dispatch", json!({ "task": task, "to": key, "inject": true }));
    assert_mentions(&project.until_attempt_is(&task, "stalled")["problem"], "no worktree");
    assert_eq!(project.sandbox.sh(&project.repository, "git status --short"), "?? a.txt");
}
