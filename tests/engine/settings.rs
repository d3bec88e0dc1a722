use coppice_testkit::{json, write};

use crate::*;

#[test]
fn a_change_keeps_the_file_s_comments_and_applies_at_once() {
    let (sandbox, repository, engine) = project();
    sandbox.configure("# Mine\npermission_mode = \"edit\" # for now");
    engine.call("settings.set", json!({ "permissionMode": "ask", "idleSeconds": 60 }));
    let file = std::fs::read_to_string(sandbox.home.join("config.toml")).unwrap();
    assert!(
        file.starts_with("# Mine\npermission_mode = \"ask\" # for now\nidle_seconds = 60\n[agents.scripted]"),
        "{file}"
    );
    assert_eq!(engine.session(&engine.create_session(&repository, json!({})))["permissionMode"], "ask");
}

#[test]
fn a_file_with_a_bom_crlf_and_capitals_reads_like_a_clean_one() {
    let (sandbox, repository, engine) = project();
    let agent = sandbox.scripted_agent("mine", &[]).replace("\"acp\"", "\"ACP\"");
    write(
        sandbox.home.join("config.toml"),
        format!("\u{feff}permission_mode = \"Plan\"\n{agent}").replace('\n', "\r\n"),
    );
    write(repository.join(".coppice/config.toml"), "\u{feff}check = '''\r\nmake\r\nmake test\r\n'''\r\n");
    let key = engine.create_session(&repository, json!({ "agentId": "Mine" }));
    assert_eq!(engine.session(&key)["permissionMode"], "plan");
    assert_eq!(engine.call("settings.set", json!({ "idleSeconds": 5 }))["problem"], json!(null));
    assert_eq!(
        engine.call("projects.inspect", json!({ "cwd": repository }))["commands"],
        json!({ "check": "make\nmake test" })
    );
}

#[test]
fn a_mistake_is_named_and_starts_nothing_until_it_is_mended() {
    let (sandbox, repository, engine) = project();
    for (mistake, named) in [
        ("\npermision_mode = 'plan'", "line 2"),
        ("permission_mode = 'careful'", "careful"),
        ("[agents.mine]\nprotocol = 'acp'", "[agents.mine] needs a command"),
        ("[agents.mine]\ncommand = ['mine']", "[agents.mine] needs a protocol"),
    ] {
        sandbox.configure(mistake);
        let error = engine.refusal("sessions.create", json!({ "agentId": "scripted", "cwd": repository }));
        assert_eq!(error["code"], "invalid_config");
        assert_mentions(&error["message"], "config.toml");
        assert_mentions(&error["message"], named);
        assert_eq!(engine.call("settings.get", json!({}))["problem"]["message"], error["message"]);
    }
    sandbox.configure("");
    engine.create_session(&repository, json!({}));
}
