use coppice_testkit::eventually;

use crate::*;

#[test]
fn tabs_are_moved_and_pinned_for_good() {
    let desk = Desk::new(&[]);
    let [a, b, c] = [(); 3].map(|()| desk.chat().key);
    desk.open(&a).call("tabs.move", json!({ "before": c }));
    assert_eq!(each(&desk.engine.call("tabs.list", json!({}))["tabs"], "sessionKey"), [&b, &a, &c]);
    desk.open(&c).call("tabs.pin", json!({ "pinned": true }));
    desk.open(&a).call("tabs.move", json!({ "before": c }));
    let expected = json!([{ "sessionKey": c, "pinned": true }, { "sessionKey": a }, { "sessionKey": b }]);
    assert_eq!(desk.restart(None).engine.call("tabs.list", json!({}))["tabs"], expected);
}

#[test]
fn use_is_added_up_by_day_and_prompts_are_remembered() {
    let desk = Desk::new(&[]);
    let chat = desk.chat();
    let prompts = ["@@usage 100 10 0.5", "@@usage 20 2 0.25"];
    prompts.iter().for_each(|prompt| drop(chat.turn(prompt)));
    let days = desk.engine.call("usage.list", json!({}))["days"].take();
    assert_eq!((list(&days).len(), &days[0]["inputTokens"], &days[0]["costUsd"]), (1, &json!(120), &json!(0.75)));
    assert_eq!(chat.call("chat.prompts", json!({}))["prompts"], json!([prompts[1], prompts[0]]));
    assert_eq!(desk.engine.call("chat.prompts", json!({}))["prompts"], json!([prompts[0]]));
}

#[test]
fn files_are_completed_attached_and_opened() {
    let files = [("src/auth/login.rs", ""), ("docs/logging.md", ""), (".gitignore", "*.log\n")];
    let desk = Desk::prepared(&files, |sandbox| {
        install(sandbox, "my-editor", "echo \"$@\" > $HOME/edited");
        install(sandbox, "xdg-open", "echo \"$@\" > $HOME/shown");
    });
    let chat = desk.chat();
    chat.sh("touch login.log 'src/$(new) login.rs'");
    let complete =
        |cwd: &Path, query| desk.engine.call("files.complete", json!({ "cwd": cwd, "query": query }))["paths"].take();
    assert_eq!(complete(&chat.folder, "AUTHlog"), json!(["src/auth/login.rs"]));
    assert_eq!(complete(&chat.folder.join("src"), "login"), json!(["auth/login.rs", "$(new) login.rs"]));

    let added = desk.engine.call("files.add", json!({ "name": "../../notes.txt", "data": "aGk=" }));
    assert!(Path::new(text(&added["path"])).starts_with(desk.sandbox.home.join("attachments")));
    assert_eq!(std::fs::read_to_string(text(&added["path"])).unwrap(), "hi");

    let open = |with| json!({ "path": "src/$(new) login.rs", "with": with });
    desk.engine.call("settings.set", json!({ "editor": "no-such-editor" }));
    assert_mentions(&chat.refusal("files.open", open("editor")), "was not found");
    desk.engine.call("settings.set", json!({ "editor": "my-editor --new-window" }));
    for (with, file, expected) in
        [("editor", "edited", "--new-window {}/src/$(new) login.rs\n"), ("file_manager", "shown", "{}/src\n")]
    {
        chat.call("files.open", open(with));
        let expected = expected.replace("{}", &chat.folder.to_string_lossy());
        eventually(with, || {
            std::fs::read_to_string(desk.sandbox.root.join("user").join(file)).is_ok_and(|said| said == expected)
        });
    }
    assert_eq!(chat.refusal("files.open", json!({ "path": "/etc", "with": "editor" }))["code"], "not_found");
}

#[test]
fn the_settings_file_is_replaced_only_by_a_sound_and_current_edit() {
    let desk = Desk::new(&[]);
    let before = desk.engine.call("settings.get", json!({}))["text"].take();
    let edit = |text: &str| json!({ "text": text, "previousText": before });
    for mistake in ["idle_secs = 5", "[agents.new]\nprotocol = 'acp'"] {
        assert_eq!(desk.engine.refusal("settings.set", edit(mistake))["code"], "invalid_config");
    }
    let saved = desk.engine.call("settings.set", edit("# Mine\nidle_seconds = 5 # short\n"));
    assert_eq!((&saved["idleSeconds"], text(&saved["text"])), (&json!(5), "# Mine\nidle_seconds = 5 # short\n"));
    assert_mentions(&desk.engine.refusal("settings.set", edit("")), "has changed since");
}
