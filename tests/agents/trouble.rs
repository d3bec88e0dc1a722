//! Limits, lost sign-ins and lost conversations.

use std::time::{SystemTime, UNIX_EPOCH};

use coppice_testkit::{json, text, write};

use crate::lab::Lab;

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
    let chat = lab.chat(&[], "edit");
    chat.turn("Remember the walrus");
    chat.tell("sessions.stop");
    lab.sandbox.sh(&lab.user, "rm -rf .claude/projects .codex/sessions .codex/*.sqlite* .local/share/opencode");
    assert_eq!(chat.turn("Do you recall?"), ["ok"]);
    assert!(chat.new_items("notice").iter().any(|item| item["notice"]["title"] == "New conversation"));
    assert_eq!(chat.turn("@@find walrus"), ["found"]);
}
