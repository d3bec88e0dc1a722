//! Tabs and the restore index, across launches.

use coppice_testkit::{Sandbox, Value, each, eventually, is_alive, json, list, text};

use crate::page::{Page, sandbox};

#[test]
fn a_new_session_publishes_a_tab_that_its_first_prompt_titles() {
    let sandbox = sandbox();
    sandbox.configure(&["claude", "codex"].map(|id| sandbox.scripted_agent(id, &[])).concat());
    let project = sandbox.repository("shop", &[]);
    let page = Page::launch(&sandbox);
    page.subscribe(1, &Value::Null);

    let keys = ["claude", "codex"].map(|agent| {
        text(&page.call("sessions.create", json!({ "agentId": agent, "cwd": project }))["key"]).to_owned()
    });
    let published = page.events(1).into_iter().filter(|event| event["event"] == "tab.published");
    assert_eq!(published.map(|event| event["data"]["sessionKey"].clone()).collect::<Vec<_>>(), keys);
    assert_eq!([page.title(&keys[0]), page.title(&keys[1])], ["Claude Chat", "Codex Chat"]);

    page.call("chat.send", json!({ "sessionKey": keys[0], "message": "Fix the login" }));
    drop(page);
    let page = Page::launch(&sandbox);
    assert_eq!(page.tabs(), keys);
    assert_eq!([page.title(&keys[0]), page.title(&keys[1])], ["Fix the login", "Codex Chat"]);
}

#[test]
fn launch_restores_tabs_order_selection_and_drafts_and_starts_no_agent() {
    let sandbox = sandbox();
    let new = json!({ "agentId": "scripted", "cwd": sandbox.repository("shop", &[]) });
    let page = Page::launch(&sandbox);
    let [moved, selected, closed, plain] =
        [(); 4].map(|()| text(&page.call("sessions.create", new.clone())["key"]).to_owned());
    let steps = [("tabs.close", &moved), ("tabs.close", &closed), ("tabs.open", &moved), ("tabs.select", &selected)];
    for (method, key) in steps {
        page.call(method, json!({ "sessionKey": key }));
    }
    page.call("drafts.set", json!({ "id": plain, "text": "Half a thought\nüber two lines" }));
    page.call("drafts.set", json!({ "id": "new", "text": "The next task" }));
    drop(page);

    for _ in 0..2 {
        let page = Page::launch(&sandbox);
        let snapshot = page.snapshot();
        assert_eq!(page.tabs(), [&*selected, &*plain, &*moved]);
        assert_eq!(snapshot["selected"], selected);
        assert_eq!(each(&snapshot["drafts"], "id"), [&*plain, "new"]);
        assert_eq!(each(&snapshot["drafts"], "text"), ["Half a thought\nüber two lines", "The next task"]);
        page.call("chat.history", json!({ "sessionKey": selected }));
    }
    assert_eq!(sandbox.agent_pids().len(), 4);
    assert!(!sandbox.agent_pids().into_iter().any(is_alive));
}

#[track_caller]
fn assert_only_the_draft_is_left(page: &Page, prompt: &str) {
    let snapshot = page.snapshot();
    assert_eq!([&snapshot["tabs"], &snapshot["sessions"]], [&json!([]); 2]);
    assert_eq!(each(&snapshot["drafts"], "text"), [prompt]);
}

#[track_caller]
fn assert_start_fails(sandbox: &Sandbox, agent: &str, prompt: &str, stage: &str, cause: &str) {
    let new = json!({ "agentId": agent, "cwd": sandbox.repository("shop", &[]), "message": prompt });
    let page = Page::launch(sandbox);
    page.subscribe(1, &Value::Null);

    let error = page.try_call("sessions.create", new).unwrap_err();
    assert_eq!([&error["code"], &error["data"]["stage"]], ["start_failed", stage]);
    assert!(text(&error["message"]).contains(cause), "{error}");
    assert!(!list(&error["data"]["nextSteps"]).is_empty());
    assert!(!sandbox.agent_pids().into_iter().any(is_alive));

    let expected = ["tab.published", "session.closed", "tab.hidden", "tab.retired"];
    let events = Value::from(page.events(1));
    assert_eq!(each(&events, "event").into_iter().filter(|name| expected.contains(name)).collect::<Vec<_>>(), expected);
    assert_eq!(page.snapshot()["drafts"][0]["id"], error["data"]["draftId"]);
    assert_only_the_draft_is_left(&page, prompt);
    drop(page);
    assert_only_the_draft_is_left(&Page::launch(sandbox), prompt);
}

#[test]
fn a_missing_program_retires_the_tab() {
    let sandbox = sandbox();
    sandbox.configure("[agents.absent]\nprotocol = \"acp\"\ncommand = [\"no-such-agent\"]");
    assert_start_fails(&sandbox, "absent", "Fix the login", "terminal_create", "no-such-agent");
}

#[test]
fn a_failed_handshake_retires_the_tab() {
    let sandbox = sandbox();
    sandbox.open_gate("fail-handshake");
    assert_start_fails(&sandbox, "scripted", "Fix the login", "agent_readiness", "scripted handshake failure");
}

#[test]
fn a_rejected_first_message_retires_the_tab() {
    assert_start_fails(&sandbox(), "scripted", "@@reject Not today", "dispatch_input", "Not today");
}

#[test]
fn a_start_that_a_kill_cut_off_leaves_a_draft_and_no_tab() {
    let sandbox = sandbox();
    sandbox.configure(&sandbox.scripted_agent("slow", &["--hold-handshake", "never"]));
    let new = json!({ "agentId": "slow", "cwd": sandbox.repository("shop", &[]), "message": "Fix the login" });
    let engine = sandbox.start();
    engine.begin("sessions.create", new);
    engine.event("tab.published", |_| true);
    eventually("the agent has started", || !sandbox.agent_pids().is_empty());
    engine.kill();

    assert_only_the_draft_is_left(&Page::launch(&sandbox), "Fix the login");
    eventually("the agent has ended", || !sandbox.agent_pids().into_iter().any(is_alive));
}
