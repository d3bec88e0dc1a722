//! Rewinding and forking in the agent's own record of a conversation, and passing that record to and from its CLI.

use coppice_testkit::{each, json, list, text};

use crate::lab::Lab;

/// Only a conversation that starts again from a summary has these words.
const SUMMARISED: &str = "@@find This conversation began earlier";

pub fn rewinds_and_forks_without_a_summary(lab: Lab) {
    let chat = lab.chat(&[], "full");
    let cost = |key: &str| chat.session(key)["usage"]["costUsd"].as_f64().unwrap_or_default();
    chat.turn("Remember kiwi\n@@say Noted");
    let one_turn = cost(&chat.key);
    let second = chat.begin_turn("Remember mango\n@@write fruit.txt mango");
    chat.finish(&second);
    let (questions, so_far) = (format!("@@find kiwi\n@@find mango\n{SUMMARISED}"), cost(&chat.key));

    chat.call("chat.rewind", json!({ "sessionKey": chat.key, "runId": second }));
    assert_eq!(chat.read("fruit.txt"), None);
    assert_eq!(chat.turn(&questions).concat(), "foundmissingmissing");
    assert!((cost(&chat.key) - so_far - one_turn).abs() < 1e-9, "{} after {so_far}", cost(&chat.key));

    chat.tell("chat.undoRewind");
    assert_eq!(chat.turn(&questions).concat(), "foundfoundmissing");
    let fork = chat.call("sessions.fork", json!({ "sessionKey": chat.key, "runId": second }));
    assert_eq!(chat.ask(text(&fork["key"]), &questions).concat(), "foundmissingmissing");
    assert!((cost(text(&fork["key"])) - one_turn).abs() < 1e-9);
}

pub fn rewinds_with_a_summary(lab: Lab) {
    let chat = lab.chat(&[], "full");
    chat.turn("Remember kiwi");
    let second = chat.begin_turn("Remember mango");
    chat.finish(&second);
    chat.call("chat.rewind", json!({ "sessionKey": chat.key, "runId": second }));
    assert_eq!(chat.turn("@@find kiwi\n@@find mango").concat(), "foundmissing");
}

/// How each agent's own CLI answers one message and exits: before the words that resume, and after them.
fn once(agent: &str) -> (&'static str, &'static str) {
    match agent {
        "codex" => ("exec", ""),
        "opencode" => ("run", ""),
        "gemini" => ("--skip-trust", "-p"),
        _ => ("", "-p"),
    }
}

pub fn goes_on_in_its_own_cli(lab: Lab) {
    let chat = lab.chat(&[], "full");
    chat.turn("Remember kiwi");
    let handed = chat.tell("sessions.handOver");
    let command: Vec<_> = list(&handed["command"]).iter().map(text).collect();
    let (before, after) = once(lab.agent);
    let line =
        format!("{} {before} {} {after} 'Remember mango\n@@find kiwi\nThanks'", command[0], command[1..].join(" "));
    assert!(lab.sandbox.sh(text(&handed["cwd"]), &line).contains("found"));
    assert_eq!(chat.turn("@@find mango"), ["found"]);
}

pub fn adopts_a_conversation_from_its_own_cli(lab: Lab) {
    let (engine, project) = (lab.sandbox.start(), lab.sandbox.repository("project", &[("AGENTS.md", "Be brief.\n")]));
    let (before, after) = once(lab.agent);
    lab.sandbox.sh(&project, &format!("{} {before} {after} 'Remember kiwi\n@@say Noted'", lab.agent));
    let saved = || engine.call("agents.conversations", json!({ "cwd": project }))["conversations"].take();
    let found = saved();
    assert_eq!((each(&found, "agentId"), each(&found, "title")), (vec![lab.agent], vec!["Remember kiwi"]));

    let adopt = json!({ "agentId": lab.agent, "cwd": project, "conversation": found[0]["id"] });
    let key = text(&engine.call("sessions.adopt", adopt.clone())["key"]).to_owned();
    assert_eq!(each(&json!(engine.history(&key)), "text"), ["Remember kiwi\n@@say Noted", "Noted"]);
    assert_eq!(engine.ask(&key, &format!("@@find kiwi\n{SUMMARISED}")).concat(), "foundmissing");
    assert_eq!((saved(), &engine.refusal("sessions.adopt", adopt)["code"]), (json!([]), &json!("invalid_state")));
}
