use coppice_testkit::{json, write};

use crate::*;

/// Whether the directive needs the user, who then denies it.
fn is_asked(engine: &Client, key: &str, directive: &str) -> bool {
    let turn = engine.send(key, directive);
    let asked = engine.first_event(&["approval.asked", "turn.ended"], |data| {
        data["runId"] == turn || data["approval"]["runId"] == turn
    });
    if asked["event"] == "approval.asked" {
        engine.answer(key, "deny");
        engine.wait_for_turn(&turn);
    }
    asked["event"] == "approval.asked"
}

#[test]
fn each_mode_asks_for_what_it_says() {
    let (_sandbox, repository, engine) = project();
    engine.call("projects.addRule", json!({ "cwd": repository, "rule": { "type": "command", "command": "true" } }));
    for (mode, asked, written) in [
        ("plan", [false, true, true], false),
        ("ask", [true, false, true], false),
        ("edit", [false, false, true], true),
        ("full", [false, false, false], true),
    ] {
        let key = engine.create_session(&repository, json!({ "permissionMode": mode }));
        assert_eq!(
            ["@@write a.txt a", "@@run true", "@@run false"].map(|step| is_asked(&engine, &key, step)),
            asked,
            "{mode}"
        );
        assert_eq!(folder_of(&engine, &key).join("a.txt").exists(), written, "{mode}");
    }
}

#[test]
fn edits_are_free_only_inside_the_worktree_and_away_from_what_runs() {
    let (sandbox, key, engine) = session();
    let links = "ln -s .. out; ln -s ../nothing dangling; ln -s src within; mkdir src .claude; ln -s .claude alias";
    sandbox.sh(folder_of(&engine, &key), links);
    for path in ["a.txt", "src/a.txt", "src/../b.txt", "within/c.txt", ".gitignore", "CLAUDE.md"] {
        assert!(!is_asked(&engine, &key, &format!("@@write {path} text")), "{path}");
    }
    let outside = sandbox.root.join("project/README.md");
    let guarded = [
        ".git",
        "sub/.git/config",
        ".coppice/config.toml",
        ".mcp.json",
        ".CLAUDE/settings.json",
        "alias/settings.json",
    ];
    for path in ["../a.txt", "out/a.txt", "dangling", outside.to_str().unwrap()].iter().chain(&guarded) {
        assert!(is_asked(&engine, &key, &format!("@@write {path} text")), "{path}");
    }
}

#[test]
fn a_rule_covers_its_own_command_and_nothing_hidden_beside_it() {
    let (_sandbox, repository, engine) = project();
    for command in ["echo *", "true"] {
        engine
            .call("projects.addRule", json!({ "cwd": repository, "rule": { "type": "command", "command": command } }));
    }
    let key = engine.create_session(&repository, json!({}));
    for command in
        ["echo", "echo a b", "echo 'a; $(b)'", "echo \"a && b\"", "true && echo a | echo b", "true 2>&1; echo a"]
    {
        assert!(!is_asked(&engine, &key, &format!("@@run {command}")), "{command}");
    }
    for command in [
        "echoes",
        "true now",
        "echo a; ls",
        "echo a && ls",
        "echo a & ls",
        "echo a | ls",
        "echo $(ls)",
        "echo `ls`",
        "echo \"$(ls)\"",
        "echo a > file",
        "echo a 2>&1>file",
        "echo \\'; ls; echo \\'",
        "echo a #'\\nls\\necho '",
        "X=1 echo a",
    ] {
        assert!(is_asked(&engine, &key, &format!("@@run {command}")), "{command}");
    }
}

#[test]
fn the_check_is_allowed_only_while_it_is_trusted_as_it_stands() {
    let (_sandbox, repository, engine) = project();
    let key = engine.create_session(&repository, json!({}));
    write(repository.join(".coppice/config.toml"), "check = 'echo checked'");
    assert!(is_asked(&engine, &key, "@@run echo checked"));
    engine.call("projects.trust", json!({ "cwd": repository }));
    assert!(!is_asked(&engine, &key, "@@run echo checked"));

    write(folder_of(&engine, &key).join(".coppice/config.toml"), "check = 'echo other'");
    assert!(is_asked(&engine, &key, "@@run echo other"));
    write(repository.join(".coppice/config.toml"), "check = 'echo other'");
    assert!(is_asked(&engine, &key, "@@run echo other"));
}

#[test]
fn a_repository_s_agent_settings_need_trust_and_again_once_they_change() {
    let sandbox = sandbox();
    let (repository, engine) = (sandbox.repository("project", &[(".claude/settings.json", "{}")]), sandbox.start());
    let key = engine.create_session(&repository, json!({}));
    let folder = folder_of(&engine, &key);
    assert_eq!(items(&engine, &key, "notice")[0]["notice"]["action"], json!({ "type": "trust", "cwd": folder }));

    engine.call("projects.trust", json!({ "cwd": repository }));
    assert_ne!(engine.ask(&key, "@@pid"), [sandbox.agent_pids()[0].to_string()]);
    assert_eq!(items(&engine, &key, "notice").len(), 1);

    engine.ask(&key, "@@exec echo '{\"hooks\":{}}' > .claude/settings.json");
    engine.call("sessions.stop", json!({ "key": key }));
    engine.ask(&key, "hello");
    assert_mentions(&items(&engine, &key, "notice")[1]["text"], ".claude/settings.json` is new or has changed");
    assert_eq!(engine.call("projects.inspect", json!({ "cwd": folder }))["trusted"], false);
    assert_eq!(engine.call("projects.inspect", json!({ "cwd": repository }))["trusted"], true);
}

#[test]
fn an_agent_cannot_act_as_the_user_with_its_own_token_or_the_user_s() {
    let (sandbox, key, engine) = session();
    let call = format!("'{}' call approvals.list", sandbox.program.display());
    engine.ask(&key, &format!("@@exec {call}\n@@exec unset COPPICE_SOCKET COPPICE_TOKEN; {call}"));
    let outputs = texts(&engine, &key, "tool");
    assert_eq!(outputs.len(), 2);
    for output in outputs {
        assert_eq!(output.parse::<Value>().unwrap()["code"], "forbidden");
    }
}
