use coppice_testkit::json;

use crate::*;

fn whole_text(engine: &Client, item: &Value) -> String {
    let (mut whole, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let mut piece = engine.call("chat.itemText", json!({ "itemId": item["id"], "offset": offset }));
        whole.push_str(text(&piece["text"]));
        offset = piece["next"].take();
    }
    whole
}

#[test]
fn a_turn_is_recorded_item_by_item() {
    let (_sandbox, key, engine) = session();
    let script = "@@think Let me see\n@@plan >Read, Write\n@@exec echo hi; exit 3\n@@write a.txt é\n@@plan +Read, +Write\n@@say Done\n@@usage 100 20 0.5";
    engine.ask(&key, script);
    let history = engine.history(&key);
    assert_eq!(each(&json!(history), "kind"), ["user", "thinking", "plan", "tool", "tool", "assistant"]);
    assert_eq!(history[1]["text"], "Let me see");
    assert_eq!(each(&history[2]["plan"], "status"), ["completed", "completed"]);
    assert_eq!((text(&history[3]["text"]).trim(), text(&history[3]["tool"]["status"])), ("hi", "failed"));
    assert_mentions(&history[4]["tool"]["diffs"][0]["patch"], "+é");

    engine.ask(&key, "@@usage 50 5 0.25");
    let usage = json!({ "inputTokens": 150, "outputTokens": 25, "costUsd": 0.75, "contextTokens": 55, "contextWindow": 200_000 });
    assert_eq!(engine.session(&key)["usage"], usage);
}

#[test]
fn streamed_text_is_coalesced_and_its_events_add_up() {
    let (_sandbox, key, engine) = session();
    let wanted: String = (1..=5000).map(|number| format!("{number} ")).collect();
    assert_eq!(engine.ask(&key, "@@stream 5000"), [&*wanted]);
    let events = engine.events();
    let pieces = events.iter().map(|event| &event["data"]).filter_map(|data| match &data["item"] {
        item if item["kind"] == "assistant" => item["text"].as_str(),
        _ => data["text"].as_str(),
    });
    assert_eq!(pieces.collect::<String>(), wanted);
    assert!(events.len() < 2500, "{} events", events.len());
}

#[test]
fn a_line_that_is_not_json_is_skipped_and_an_unknown_event_is_kept() {
    let (_sandbox, key, engine) = session();
    assert_eq!(engine.ask(&key, "@@say before\n@@garbage\n@@unknown\n@@say after"), ["before", "after"]);
    let [unknown] = &items(&engine, &key, "notice")[..] else { panic!("not one notice") };
    assert_eq!(unknown["notice"]["raw"], true);
    assert_mentions(&unknown["text"], "scripted_mystery");
}

#[test]
fn fifty_megabytes_of_output_are_folded_and_load_on_request() {
    let (_sandbox, key, engine) = session();
    engine.ask(&key, "@@output 50000000");
    let tool = &items(&engine, &key, "tool")[0];
    assert_eq!(tool["textBytes"], 50_000_000);
    assert!(json!(engine.history(&key)).to_string().len() + json!(engine.events()).to_string().len() < 200_000);
    let end = engine.call("chat.itemText", json!({ "itemId": tool["id"], "offset": 49_999_990 }));
    assert_eq!((text(&end["text"]).len(), &end["next"]), (10, &json!(null)));
}

#[test]
fn long_text_comes_back_whole_whatever_its_characters() {
    let (_sandbox, key, engine) = session();
    let message = "aé漢🙂".repeat(100_000);
    engine.ask(&key, &message);
    assert_eq!(whole_text(&engine, &items(&engine, &key, "user")[0]), message);
}

#[test]
fn history_comes_in_pages_from_the_newest() {
    let (_sandbox, key, engine) = session();
    engine.ask(&key, "@@say 1\n@@say 2\n@@say 3\n@@say 4");
    let newest = engine.call("chat.history", json!({ "sessionKey": key, "limit": 3 }));
    assert_eq!((each(&newest["items"], "text"), &newest["more"]), (vec!["2", "3", "4"], &json!(true)));
    let older = engine.call("chat.history", json!({ "sessionKey": key, "before": newest["items"][0]["id"] }));
    assert_eq!((each(&older["items"], "kind"), &older["more"]), (vec!["user", "assistant"], &json!(false)));
}
