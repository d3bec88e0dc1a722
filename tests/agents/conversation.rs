//! What a user does with an agent all day.

use coppice_testkit::{Engine, each, eventually, json, list, text, write};

use crate::lab::{Lab, runs};

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

pub fn edits_asks_is_interrupted_and_resumes(lab: Lab) {
    let chat = lab.chat(&[], "edit");
    let file = chat.cwd.join("walrus.txt");
    let said = chat.turn(&format!("@@think Pondering\n@@write {} tusks\n@@say It is written", file.display()));
    assert_eq!(said, ["It is written"]);
    assert_eq!(chat.read("walrus.txt").as_deref(), Some("tusks\n"));
    assert!(text(&chat.new_items("thinking")[0]["text"]).contains("Pondering"));
    let edit = &chat.new_items("tool")[0]["tool"];
    assert_eq!((text(&edit["kind"]), text(&edit["status"])), ("edit", "completed"));
    assert_eq!(each(&edit["diffs"], "path"), ["walrus.txt"]);
    assert!(text(&edit["diffs"][0]["patch"]).ends_with("\n+tusks\n"), "{edit}");
    let usage = &chat.session(&chat.key)["usage"];
    // opencode counts only a turn's last request.
    let requests = if lab.agent == "opencode" { 1 } else { 2 };
    assert_eq!([&usage["inputTokens"], &usage["outputTokens"]], [requests * 100, requests * 10]);
    let has_cost = usage["costUsd"].as_f64().is_some_and(|cost| cost > 0.0);
    assert_eq!(has_cost, matches!(lab.agent, "claude" | "opencode"), "{usage}");

    let command = "echo \"it's allowed\" | tee allowed.txt";
    let turn = chat.begin_turn(&format!("@@escalate {command}\n@@escalate touch denied.txt"));
    assert_eq!(chat.next_approval(&chat.key)["request"]["command"], command);
    assert_eq!((text(&chat.session(&chat.key)["status"]), chat.read("allowed.txt")), ("waiting", None));
    chat.decide("allow");
    assert_eq!(chat.decide("deny")["command"], "touch denied.txt");
    chat.finish(&turn);
    assert_eq!(
        [chat.read("allowed.txt").as_deref(), chat.read("denied.txt").as_deref()],
        [Some("it's allowed\n"), None]
    );
    let tools = chat.new_items("tool");
    assert_eq!(text(&tools[0]["text"]).trim(), "it's allowed");
    assert_eq!(tools.iter().map(|item| &item["tool"]["status"]).collect::<Vec<_>>(), ["completed", "cancelled"]);

    let turn = chat.begin_turn("@@escalate touch started; sleep 600\n@@say Too late");
    chat.decide("allow");
    eventually("the command runs", || runs("sleep 600"));
    chat.tell("chat.abort");
    assert_eq!(chat.wait_for_turn(&turn), "aborted");
    eventually("the command has ended", || !runs("sleep 600"));
    assert_eq!(chat.turn("@@say Still here"), ["Still here"]);

    let (before, usage) = (chat.history(&chat.key), chat.session(&chat.key)["usage"].take());
    let chat = lab.restart(chat, Engine::quit);
    assert_eq!(chat.turn("@@find tusks"), ["found"]);
    let after = chat.history(&chat.key);
    assert_eq!(after[..before.len()], before);
    // No summary stood in for the conversation, and nothing was replayed. Codex warns of the mock model's name.
    let added = after[before.len()..].iter().filter(|item| item["notice"]["title"] != "Codex");
    assert_eq!(added.map(|item| &item["kind"]).collect::<Vec<_>>(), ["user", "assistant"]);
    let now = &chat.session(&chat.key)["usage"];
    assert_eq!(now["inputTokens"].as_u64(), usage["inputTokens"].as_u64().map(|tokens| tokens + 100));
    assert_eq!(now["costUsd"].as_f64() > usage["costUsd"].as_f64(), has_cost);
}

pub fn takes_images_models_and_steering(lab: Lab) {
    let chat = lab.chat(&[], "full");
    let image = &chat.call("images.add", json!({ "data": PIXEL }))["id"];
    let sent = chat.call("chat.send", json!({ "sessionKey": chat.key, "message": "@@images", "images": [image] }));
    assert_eq!(chat.finish(text(&sent["runId"])), ["1 seen"]);

    let turn = chat.begin_turn("@@say Working\n@@await steered\n@@run true\n@@say Not steered");
    chat.event("item.changed", |data| data["item"]["text"] == "Working");
    let steering = json!({ "sessionKey": chat.key, "message": "New course:\n@@say Steered", "steer": true });
    let steering = chat.call("chat.send", steering);
    assert_eq!(steering["status"], "started");
    lab.open_gate("steered");
    assert_eq!(chat.wait_for_turn(text(&steering["runId"])), "ok");
    assert_eq!(chat.finish(&turn).last().unwrap(), "Steered");

    let (model, name) = match lab.agent {
        "claude" => ("haiku", "haiku"),
        "codex" => ("gpt-5.5", "gpt-5.5"),
        _ => ("mock/other", "other"),
    };
    assert!(each(&chat.tell("chat.state")["options"]["models"], "id").contains(&model));
    chat.update("model", model);
    assert!(chat.turn("@@model")[0].contains(name));
    chat.tell("sessions.stop");
    assert!(chat.turn("@@model")[0].contains(name));
}

pub fn runs_slash_commands(lab: Lab) {
    let skills = if lab.agent == "claude" { ".claude/skills" } else { ".agents/skills" };
    let skill = "---\nname: greet\ndescription: Greets\n---\n@@say Greetings from the skill\n";
    write(lab.user.join(skills).join("greet/SKILL.md"), skill);
    let chat = lab.chat(&[], "edit");
    let offers = |name| list(&chat.tell("chat.state")["options"]["commands"]).iter().any(|it| it["name"] == name);
    eventually("the commands are known", || offers("greet") && offers("compact"));
    assert_eq!(chat.turn("/greet"), ["Greetings from the skill"]);

    chat.turn("/compact");
    assert!(chat.new_items("notice").iter().any(|item| item["notice"]["title"] == "Conversation compacted"));

    if lab.agent == "claude" {
        // The conversation to resume is then another one.
        chat.turn("Remember the walrus\n@@say Noted");
        chat.turn("/clear");
        chat.turn("Remember the otter\n@@say Noted");
        chat.tell("sessions.stop");
        assert_eq!(chat.turn("@@find walrus\n@@find otter"), ["missing", "found"]);
    } else {
        assert_eq!(chat.turn("/review Look closely\n@@say No faults"), ["No faults"]);
        assert_eq!(chat.turn("@@say Next"), ["Next"]);
    }
}

pub fn keeps_a_command_running_after_its_turn(lab: Lab) {
    let chat = lab.chat(&[], "full");
    let call = match lab.agent {
        "claude" => r#"Bash {"command": "sleep 700", "run_in_background": true}"#,
        _ => r#"exec_command {"cmd": "sleep 700", "yield_time_ms": 250}"#,
    };
    assert_eq!(chat.turn(&format!("@@tool {call}\n@@say It runs")), ["It runs"]);
    assert_ne!(chat.new_items("tool")[0]["tool"]["status"], "cancelled");
    eventually("the command runs", || runs("sleep 700"));
    chat.tell("sessions.stop");
    assert!(!runs("sleep 700"));
}
