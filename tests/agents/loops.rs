//! A loop from a false claim to a verdict, with a worker and a verifier of different makers.

use coppice_testkit::{Value, each, json, text, write};

use crate::lab::{Lab, offline};

const TASK: &str = "Mend the cart\n\
    @@say Finished.\\n<promise>DONE</promise>\n@@stop\n\
    @@write cart.txt mended\n@@say Mended.\\n<promise>DONE</promise>";

fn is_verified_after_a_failed_check(worker: &'static str, verifier: &str) {
    let lab = Lab::new(worker);
    let chat = lab.chat(&[], "edit");
    let work = chat.cwd.join("cart.txt");
    // opencode asks before any command, and a verifier is refused whatever it asks.
    let read = if verifier == "opencode" { r#"@@tool read {"filePath":"cart.txt"}"# } else { "@@run cat cart.txt" };
    let review = format!(
        "{read}\n@@result\n@@write {} spoilt\n@@find +mended\n@@say \\n<promise>VERIFIED</promise>",
        work.display()
    );
    write(lab.user.join("unscripted"), review);
    let params = json!({ "sessionKey": chat.key, "prompt": TASK, "check": "cat cart.txt", "verifier": verifier });
    let id = chat.call("loops.start", params)["loop"]["id"].take();
    let stopped = |data: &Value| !matches!(text(&data["loop"]["status"]), "running" | "verifying");
    let ended = chat.event("loop.changed", stopped)["loop"].take();
    let shown = chat.call("loops.show", json!({ "id": id }));
    assert_eq!(ended["status"], "completed", "{shown:#}");
    assert_eq!(each(&shown["iterations"], "outcome"), ["check_failed", "completed"]);
    assert!(ended["spent"]["tokens"].as_u64() > Some(0));
    assert_eq!(chat.read("cart.txt").as_deref(), Some("mended\n"));

    let verdict = chat.call("loops.iteration", json!({ "id": id, "number": 2 }))["findings"]["verdict"].take();
    let said = chat.history(text(&verdict["sessionKey"])).into_iter().filter(|item| item["kind"] == "assistant");
    let said: String = said.map(|item| text(&item["text"]).to_owned()).collect();
    assert!(said.contains("mended") && said.contains("found"), "{said}");
}

#[test]
fn codex_verifies_what_claude_mends_in_a_loop() {
    offline(|| is_verified_after_a_failed_check("claude", "codex"));
}

#[test]
fn claude_verifies_what_codex_mends_in_a_loop() {
    offline(|| is_verified_after_a_failed_check("codex", "claude"));
}

#[test]
fn gemini_verifies_what_opencode_mends_in_a_loop() {
    offline(|| is_verified_after_a_failed_check("opencode", "gemini"));
}

#[test]
fn opencode_verifies_what_gemini_mends_in_a_loop() {
    offline(|| is_verified_after_a_failed_check("gemini", "opencode"));
}
