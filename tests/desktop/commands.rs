//! What the shell adds between the page and the engine.

use coppice_testkit::{Value, eventually, json, text, write};

use crate::page::{Page, sandbox};

fn set_draft(page: &Page, text: &str) {
    page.call("drafts.set", json!({ "id": "new", "text": text }));
}

#[test]
fn results_and_errors_reach_the_page_as_the_engine_gave_them() {
    let sandbox = sandbox();
    let page = Page::launch(&sandbox);
    assert_eq!(page.invoke("call", json!({ "method": "engine.status" })).unwrap()["pid"], std::process::id());
    let socket = coppice_testkit::Client::connect(&sandbox.home);
    for (method, params) in [("no.such", json!({})), ("tabs.open", json!({ "sessionKey": 7 }))] {
        assert_eq!(page.try_call(method, params.clone()).unwrap_err(), socket.refusal(method, params));
    }
}

#[test]
fn a_subscription_carries_every_event_after_the_snapshot_until_the_next_replaces_it() {
    let sandbox = sandbox();
    let page = Page::launch(&sandbox);
    let after = page.snapshot()["seq"].take();
    let drafts: Vec<_> = (0..40).map(|number| number.to_string()).collect();
    drafts[..20].iter().for_each(|draft| set_draft(&page, draft));
    page.subscribe(1, &after);
    drafts[20..].iter().for_each(|draft| set_draft(&page, draft));
    let texts = |events: Vec<Value>| -> Vec<String> {
        events.iter().map(|event| text(&event["data"]["draft"]["text"]).to_owned()).collect()
    };
    assert_eq!(texts(page.events(1)), drafts);

    page.subscribe(2, &Value::Null);
    set_draft(&page, "later");
    assert_eq!(texts(page.events(2)), ["later"]);
    assert_eq!(texts(page.heard_on(1)), drafts);
}

#[test]
fn the_page_is_told_to_start_afresh_when_the_app_takes_over_from_another_engine() {
    let sandbox = sandbox();
    let engine = sandbox.start();
    let page = Page::launch(&sandbox);
    assert_eq!(page.call("engine.status", json!({}))["pid"], engine.pid());
    set_draft(&page, "kept");
    page.subscribe(1, &Value::Null);

    engine.kill();
    eventually("the page hears a reset", || page.heard_on(1).iter().any(|event| event["event"] == "events.reset"));
    assert_eq!(page.call("engine.status", json!({}))["pid"], std::process::id());
    assert_eq!(page.snapshot()["drafts"][0]["text"], "kept");
}

#[test]
fn an_engine_that_cannot_start_says_why_and_is_tried_again() {
    let sandbox = sandbox();
    let store = sandbox.home.join("coppice.db");
    write(&store, "This is not a database, but it is long enough to be read as one.");
    let page = Page::launch(&sandbox);
    let error = page.try_call("engine.snapshot", json!({})).unwrap_err();
    assert!(text(&error["message"]).contains("is damaged"), "{error}");
    assert!(error["data"]["nextSteps"][0].is_string(), "{error}");

    std::fs::remove_file(store).unwrap();
    assert!(page.tabs().is_empty());
}

#[test]
fn links_that_could_run_a_program_or_open_a_file_are_refused() {
    let sandbox = sandbox();
    let page = Page::launch(&sandbox);
    let file = sandbox.root.join("absent.sh").display().to_string();
    for url in [&format!("file://{file}"), &file, "javascript:void(0)", "--help", ""] {
        assert_eq!(page.invoke("open_url", json!({ "url": url })).unwrap_err()["code"], "invalid_params", "{url}");
    }
}

#[test]
fn only_the_apps_own_page_has_its_commands() {
    let sandbox = sandbox();
    let page = Page::launch(&sandbox);
    let refusals = [
        page.invoke_from("https://example.invalid", "call", json!({ "method": "engine.status" })),
        page.invoke("plugin:notification|notify", json!({ "options": {} })),
        page.invoke("plugin:webview|create_webview_window", json!({})),
    ];
    for refusal in refusals.map(Result::unwrap_err) {
        assert!(text(&refusal).contains("not allowed"), "{refusal}");
    }
}
