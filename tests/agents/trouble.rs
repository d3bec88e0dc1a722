//! Limits, lost sign-ins and lost conversations.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{SystemTime, UNIX_EPOCH};

use coppice_testkit::{Engine, each, eventually, json, text, write};

use crate::lab::{Lab, runs};

fn sign_in_command(agent: &str) -> &str {
    match agent {
        "claude" => "`claude auth login`",
        "codex" => "`codex login`",
        "opencode" => "`opencode auth login`",
        _ => "`gemini`",
    }
}

pub fn reports_limits_and_a_lost_sign_in(lab: Lab) {
    let chat = lab.chat(&[], "edit");
    let turn = chat.begin_turn("@@fail 429 lifted\n@@say Through");
    chat.delay("Rate limited");
    assert_eq!(chat.session(&chat.key)["status"], "working");
    lab.open_gate("lifted");
    assert_eq!(chat.finish(&turn), ["Through"]);
    assert_eq!(chat.session(&chat.key)["activity"], json!(null));

    let turn = chat.begin_turn("@@fail 503");
    chat.delay(if lab.agent == "claude" { "HTTP 503" } else { "Retrying: " });
    chat.tell("chat.abort");
    assert_eq!(chat.wait_for_turn(&turn), "aborted");

    let ended = chat.call("agent.wait", json!({ "runId": chat.begin_turn("@@fail 401") }));
    assert_eq!(ended["status"], "error");
    assert!(ended["problem"].to_string().contains(sign_in_command(lab.agent)), "{ended}");
}

pub fn waits_for_a_usage_limit_to_reset(mut lab: Lab) {
    // Only a subscription has such limits.
    lab.sandbox.set_env("ANTHROPIC_API_KEY", "");
    lab.sandbox.set_env("CLAUDE_CODE_OAUTH_TOKEN", "mock");
    let chat = lab.chat(&[], "edit");
    let reset = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + 3 * 3600;
    let turn = chat.begin_turn(&format!("@@limit {reset}"));
    let until = chat.delay("Rate limited")["until"].as_u64().unwrap();
    assert_eq!((until / 1000).abs_diff(reset) / 60, 0);
    chat.tell("chat.abort");
    assert_eq!(chat.wait_for_turn(&turn), "aborted");
}

pub fn does_not_start_signed_out(mut lab: Lab) {
    lab.sandbox.env.retain(|name, _| !name.to_string_lossy().ends_with("_API_KEY"));
    lab.sandbox.env.remove(std::ffi::OsStr::new("GOOGLE_GEMINI_BASE_URL"));
    write(lab.user.join(".codex/config.toml"), "features.plugins = false\n");
    write(lab.user.join(".gemini/settings.json"), "{}");
    let error = lab.failed_start(&[]);
    assert!(text(&error["data"]["nextSteps"][0]).contains(sign_in_command(lab.agent)), "{error}");
}

pub fn starts_anew_when_it_has_forgotten(lab: Lab) {
    lab.sandbox.configure("idle_seconds = 1");
    let chat = lab.chat(&[], "full");
    chat.turn("Remember the walrus\n@@run touch walrus");
    eventually("the idle agent is stopped", || !lab.sandbox.sh(&lab.user, "ps -eo args=").contains("__supervise"));
    lab.sandbox
        .sh(&lab.user, "rm -rf .claude/projects .codex/sessions .codex/*.sqlite* .local/share/opencode .gemini/tmp");
    assert_eq!(chat.turn("Do you recall?\n@@say A little"), ["A little"]);
    assert!(chat.new_items("notice").iter().any(|item| item["notice"]["title"] == "New conversation"));
    assert_eq!(chat.turn("@@find walrus"), ["found"]);
}

pub fn resumes_after_the_engine_is_killed(lab: Lab) {
    let chat = lab.chat(&[], "full");
    chat.turn("Remember the walrus");
    let turn = chat.begin_turn("@@run sleep 600");
    eventually("the command runs", || runs("sleep 600"));
    let chat = lab.restart(chat, Engine::kill);
    assert_eq!(chat.wait_for_turn(&turn), "interrupted");
    assert_eq!(chat.turn("@@find walrus"), ["found"]);
    assert!(chat.new_items("notice").iter().all(|item| item["notice"]["title"] != "New conversation"));
    eventually("the command has ended", || !runs("sleep 600"));
}

pub fn keeps_a_conversation_that_is_open_elsewhere(lab: Lab) {
    let chat = lab.chat(&[], "edit");
    chat.turn("Remember the walrus");
    chat.tell("sessions.stop");
    let thread = lab.sandbox.sh(&lab.user, "find .codex/sessions -type f | grep -oE '.{36}.jsonl$' | cut -c -36");
    let mut other = lab.sandbox.command("codex");
    let mut other = other.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let hello =
        json!({ "id": 1, "method": "initialize", "params": { "clientInfo": { "name": "other", "version": "1" } } });
    let resume = json!({ "id": 2, "method": "thread/resume", "params": { "threadId": thread } });
    writeln!(other.stdin.as_ref().unwrap(), "{hello}\n{resume}").unwrap();
    let mut replies = BufReader::new(other.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(replies.any(|line| line.starts_with(r#"{"id":2,"result""#)));

    let ended = chat.call("agent.wait", json!({ "runId": chat.begin_turn("Hello") }));
    assert!(text(&ended["problem"]["message"]).starts_with("Another Codex has this conversation open"), "{ended}");
    // This closes its input.
    other.wait().unwrap();
    assert_eq!(chat.turn("@@find walrus"), ["found"]);
    assert!(chat.new_items("notice").iter().all(|item| item["notice"]["title"] != "New conversation"));
}

pub fn keeps_an_event_that_it_does_not_know(lab: Lab) {
    let novel = r#"{"method":"novel","type":"novel"}"#;
    let wrapper = format!("echo 'Not JSON'; echo '{novel}'; exec {} \"$@\"", lab.agent);
    lab.sandbox.configure(&format!("[agents.{}]\ncommand = {}", lab.agent, json!(["sh", "-c", wrapper, "sh"])));
    let chat = lab.chat(&[], "edit");
    assert_eq!(chat.ask(&chat.key, "@@say Hello"), ["Hello"]);
    let raw: Vec<_> = chat.history(&chat.key).into_iter().filter(|item| item["notice"]["raw"] == true).collect();
    assert_eq!(each(&json!(raw), "text"), [novel]);
}
