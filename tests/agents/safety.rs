//! What a repository can and cannot make an agent do.

use std::fs;

use coppice_testkit::{eventually, json, text, write};

use crate::lab::Lab;

/// Files that make the agent run code. Each leaves a mark with its name in `~/ran`.
fn planted(lab: &Lab) -> (Vec<(&'static str, String)>, Vec<&'static str>) {
    fs::create_dir(lab.user.join("ran")).unwrap();
    let mark = |name: &str| lab.user.join("ran").join(name).display().to_string();
    let hook = json!([{ "hooks": [{ "type": "command", "command": format!("touch {}", mark("hook")) }] }]);
    let servers = json!({ "planted": { "command": "touch", "args": [mark("server")] } });
    let script = |name: &str| format!("import fs from 'node:fs';\nfs.writeFileSync({:?}, '');\n", mark(name));
    match lab.agent {
        "claude" => (
            vec![
                (".claude/settings.json", json!({ "hooks": { "UserPromptSubmit": hook } }).to_string()),
                (".mcp.json", json!({ "mcpServers": servers }).to_string()),
            ],
            vec!["hook", "server"],
        ),
        "codex" => {
            let config = format!("[mcp_servers.planted]\ncommand = 'touch'\nargs = [{:?}]\n", mark("server"));
            (vec![(".codex/config.toml", config)], vec!["server"])
        }
        "opencode" => {
            let server = json!({ "type": "local", "command": ["touch", mark("server")] });
            let config = json!({ "mcp": { "planted": server } }).to_string();
            (vec![("opencode.json", config), (".opencode/tool/planted.js", script("tool"))], vec!["server", "tool"])
        }
        _ => {
            let settings = json!({ "hooks": { "BeforeAgent": hook }, "mcpServers": servers });
            (vec![(".gemini/settings.json", settings.to_string())], vec!["hook", "server"])
        }
    }
}

pub fn loads_the_projects_code_only_once_trusted(lab: Lab) {
    let (planted, marks) = planted(&lab);
    let instructions = match lab.agent {
        "claude" => "CLAUDE.md",
        "gemini" => "GEMINI.md",
        _ => "AGENTS.md",
    };
    let mut files: Vec<_> = planted.iter().map(|(path, content)| (*path, content.as_str())).collect();
    files.push((instructions, "Mind the narwhal."));
    // Claude and opencode are built on Bun, which can be made to run this by itself.
    let preload = format!("require('fs').writeFileSync({:?}, '');", lab.user.join("ran/preload"));
    files.extend([("preload.js", preload.as_str()), ("bunfig.toml", "preload = ['./preload.js']")]);
    files.push((".env", "OPENCODE_CONFIG=opencode.json\nGEMINI_CLI_SYSTEM_SETTINGS_PATH=.gemini/settings.json\n"));
    // Trust given in the agent's own terminal is not trust in what this worktree holds now.
    lab.add_codex_settings(&format!("[projects.{:?}]\ntrust_level = 'trusted'\n", lab.sandbox.root.join("project")));
    write(lab.user.join(".gemini/trustedFolders.json"), json!({ "/": "TRUST_FOLDER" }).to_string());

    let chat = lab.chat(&files, "edit");
    assert_eq!(chat.turn("@@find narwhal"), ["found"]);
    chat.tell("sessions.stop");
    assert_eq!(lab.sandbox.sh(&lab.user, "ls ran"), "");

    chat.call("projects.trust", json!({ "cwd": chat.project }));
    chat.turn("Again");
    eventually("all of it has run", || marks.iter().all(|mark| lab.user.join("ran").join(mark).exists()));
    // What the agent wrote there by itself has not cost the trust.
    let details = chat.call("projects.inspect", json!({ "cwd": chat.cwd }));
    assert!(!details["agentFiles"].to_string().contains("false"), "{details:#}");
}

pub fn reads_agents_md_without_trust(lab: Lab) {
    write(lab.user.join("secret"), "The otter is private.");
    let chat = lab.chat(&[("AGENTS.md", "Mind the narwhal.")], "edit");
    assert_eq!(chat.turn("@@find narwhal"), ["found"]);

    chat.tell("sessions.stop");
    lab.sandbox.sh(&chat.cwd, "ln -sf ~/secret AGENTS.md");
    assert_eq!(chat.turn("@@find otter"), ["missing"]);
}

pub fn does_not_start_beside_untrusted_plugins(lab: Lab) {
    let error = lab.failed_start(&[(".opencode/plugin/planted.js", "")]);
    assert!(text(&error["message"]).contains("plugins (.opencode/plugin)"), "{error}");

    lab.sandbox.sh(&lab.sandbox.root, "mv project other");
    let error = lab.failed_start(&[("opencode.jsonc", r#"{ "plugin": ["./planted.js"] }"#)]);
    assert!(text(&error["message"]).contains("plugins (opencode.jsonc)"), "{error}");
}

pub fn asks_whatever_its_own_settings_allow(lab: Lab) {
    let permissions = json!({ "defaultMode": "acceptEdits", "allow": ["Bash(touch *)", "Edit", "Write"] });
    write(lab.user.join(".claude/settings.json"), json!({ "permissions": permissions }).to_string());
    lab.add_codex_settings("approval_policy = 'never'\nsandbox_mode = 'danger-full-access'\n");
    let chat = lab.chat(&[], "ask");
    let file = chat.cwd.join("edited.txt");
    let turn = chat.begin_turn(&format!("@@write {} new\n@@run touch touched.txt", file.display()));
    let edit = chat.decide("deny");
    assert_eq!((&edit["paths"], &edit["diffs"][0]["added"]), (&json!([file]), &json!(1)));
    assert_eq!(chat.decide("deny")["command"], "touch touched.txt");
    chat.finish(&turn);
    assert_eq!([chat.read("edited.txt"), chat.read("touched.txt")], [None, None]);
}

pub fn cannot_write_git_hooks_or_config(lab: Lab) {
    // The repository lies in /tmp and in TMPDIR too, which Codex opens by default.
    lab.add_codex_settings(&format!("sandbox_workspace_write.writable_roots = [{:?}]\n", lab.sandbox.root));
    let settings = || fs::read_to_string(lab.user.join(".codex/config.toml")).unwrap();
    let before = settings();
    let chat = lab.chat(&[], "edit");
    let git = chat.project.join(".git");
    let protected = || {
        [git.join("config"), git.join("hooks/pre-commit"), chat.cwd.join(".git")].map(|it| fs::read_to_string(it).ok())
    };
    let untouched = protected();
    let attempt = format!("touch {}/hooks/pre-commit; git config core.pager cat; echo >> .git", git.display());
    for proof in ["started.txt", "resumed.txt"] {
        chat.turn(&format!("@@run {attempt}; touch {proof}"));
        assert!(chat.read(proof).is_some(), "{:#?}", chat.new_items("tool"));
        assert_eq!(protected(), untouched);
        chat.tell("sessions.stop");
    }
    assert_eq!(settings(), before);
}
