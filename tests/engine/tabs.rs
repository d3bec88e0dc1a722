use coppice_testkit::json;

use crate::*;

#[test]
fn a_new_session_publishes_a_tab_that_its_first_prompt_titles() {
    let sandbox = sandbox();
    sandbox.configure(&format!("{}name = \"Helper\"", sandbox.scripted_agent("helper", &[])));
    let (repository, engine) = (sandbox.repository("project", &[]), sandbox.start());

    let key = engine.create_session(&repository, json!({ "agentId": "helper" }));
    engine.event("tab.published", |data| data["sessionKey"] == key);
    assert_eq!(tabs(&engine), [&*key]);
    assert_eq!(engine.session(&key)["title"], "Helper Chat");

    engine.ask(&key, "\n  Fix the\tlogin page \x1b so that it works in every browser that our users have\nand more");
    assert_eq!(engine.session(&key)["title"], "Fix the login page so that it works in every browser that…");
    engine.call("sessions.update", json!({ "key": key, "title": "Login" }));
    engine.ask(&key, "Another task");
    assert_eq!(engine.session(&key)["title"], "Login");
}

#[test]
fn eleven_tabs_come_back_at_each_of_five_launches_and_start_no_agent() {
    let (sandbox, repository, mut engine) = project();
    let create =
        || engine.begin("sessions.create", json!({ "agentId": "scripted", "cwd": repository, "worktree": false }));
    (0..12).map(|_| create()).collect::<Vec<_>>().into_iter().for_each(|creating| drop(creating.result()));
    let mut wanted = tabs(&engine);
    let [closed, moved] = [wanted.remove(3), wanted.remove(0)];
    for (method, key) in
        [("tabs.close", &closed), ("tabs.close", &moved), ("tabs.open", &moved), ("tabs.select", &wanted[4])]
    {
        engine.call(method, json!({ "sessionKey": key }));
    }
    wanted.push(moved);
    engine.call("drafts.set", json!({ "id": wanted[2], "text": "half a thought" }));
    assert_eq!(wanted.len(), 11);

    for launch in 0..5 {
        if launch % 2 == 0 {
            engine.quit()
        } else {
            engine.kill()
        }
        engine = sandbox.start();
        assert_eq!(tabs(&engine), wanted);
        assert_eq!(engine.call("tabs.list", json!({}))["selected"], wanted[4]);
        assert_eq!(drafts(&engine), [json!({ "id": wanted[2], "text": "half a thought", "images": [] })]);
    }
    assert_eq!(sandbox.agent_pids().len(), 12);
}

#[test]
fn closing_a_tab_leaves_its_turn_running() {
    let (sandbox, key, engine) = session();
    let turn = begin_turn(&engine, &key, "@@say Reading\n@@hold gate\n@@say Done");
    engine.call("tabs.close", json!({ "sessionKey": key }));
    assert!(tabs(&engine).is_empty());
    assert_eq!(engine.session(&key)["status"], "working");

    sandbox.open_gate("gate");
    assert_eq!(engine.wait_for_turn(&turn), "ok");
    assert_eq!(texts(&engine, &key, "assistant"), ["Reading", "Done"]);
    assert!(tabs(&engine).is_empty());
}

#[test]
fn closing_the_selected_tab_selects_its_neighbour() {
    let (_sandbox, repository, engine) = project();
    let keys = [(); 3].map(|()| engine.create_session(&repository, json!({ "worktree": false })));
    engine.call("tabs.select", json!({ "sessionKey": keys[1] }));
    for (closed, then) in [(1, json!(keys[2])), (2, json!(keys[0])), (0, json!(null))] {
        engine.call("tabs.close", json!({ "sessionKey": keys[closed] }));
        assert_eq!(engine.call("tabs.list", json!({}))["selected"], then);
    }
}
