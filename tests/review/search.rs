use crate::*;

impl Desk {
    #[track_caller]
    fn snippets(&self, query: &str) -> Vec<String> {
        each(&self.engine.call("chat.search", json!({ "query": query }))["hits"], "snippet")
            .into_iter()
            .map(str::to_owned)
            .collect()
    }
}

#[test]
fn words_identifiers_and_cjk_are_found_however_they_are_typed() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    for (said, queries) in [
        ("ログイン画面のバグを修正しました", &["修正", "画面のバグ", "グ"][..]),
        ("重构了登录模块API接口", &["登录", "模块api"]),
        ("로그인을 고쳤습니다", &["로그인"]),
        (
            "Call parseHTTPConfig(raw) first",
            &["parseHTTPConfig", "parsehttpconfig", "http config", "parseHTTPCon", "Config(raw)"],
        ),
        ("See src/auth_token.rs:12", &["auth_token", "token", "src/auth_token.rs", "AUTH tok"]),
        ("Le café \"NEAR\" AND -x* isn't", &["cafe", "\"NEAR\" AND", "-x*", "isn't", "café )"]),
    ] {
        chat.turn(said);
        for query in queries {
            assert_eq!(desk.snippets(query), [said], "{query}");
        }
    }
    for query in
        ["", "\"", "*", "words: OR NOT (", "'; DROP TABLE items; --", "a\0b", "正修", "🙂", "\u{345}", "cafe zebra"]
    {
        assert_eq!(desk.snippets(query), [""; 0], "{query}");
    }
    assert_eq!(desk.engine.refusal("chat.search", json!({ "query": "x ".repeat(600) }))["code"], "limit_exceeded");
}

#[test]
fn tools_streams_and_deleted_sessions_are_covered() {
    let desk = Desk::new(&[("fruit", "persimmon\n")]);
    let (chat, other) = (desk.chat(), desk.chat());
    chat.turn("@@exec cat fruit\n@@stream 300");
    other.turn("persimmon too");
    desk.engine.call("sessions.delete", json!({ "key": chat.key }));
    let found = desk.engine.call("chat.search", json!({ "query": "persimmon" }));
    assert_eq!(each(&found["hits"], "sessionKey"), [&other.key, &chat.key]);
    assert_eq!(found["hits"][1]["itemId"], desk.engine.history(&chat.key)[1]["id"]);
    assert_eq!(list(&chat.call("chat.search", json!({ "query": "persimmon" }))["hits"]).len(), 1);
    let snippet = desk.snippets("250").concat();
    assert!(snippet.starts_with('…') && snippet.contains("249 250 251") && snippet.len() < 200, "{snippet}");
}

#[test]
fn a_transcript_is_exported_as_markdown() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    chat.turn("Go\n@@think Hidden\n@@exec echo '```'\n@@plan +Read, Write\n@@say **Done**");
    let markdown = chat.call("chat.export", json!({}))["markdown"].take();
    assert!(text(&markdown).starts_with("# Go\n\n## You\n\nGo\n"));
    let answer =
        "## scripted\n\n````text\nexecute (completed): echo '```'\n````\n\n- [x] Read\n- [ ] Write\n\n**Done**\n";
    assert!(text(&markdown).ends_with(answer), "{markdown}");
}
