use coppice_testkit::{Value, each, json, text, write};

use crate::{Crew, IDLE, assert_mentions, member, sandbox};

fn crew() -> Crew {
    Crew::create(sandbox("max_members = 4", &[("lead", &[IDLE])]))
}

fn define(crew: &Crew, text: impl AsRef<[u8]>) {
    write(crew.sandbox.home.join("teams/crew.toml"), text);
}

fn refusal(crew: &Crew) -> Value {
    crew.engine.refusal("teams.create", crew.params(json!({})))
}

#[test]
fn a_member_names_an_agent_or_a_role_and_may_be_switched_off() {
    let crew = crew();
    crew.until_quiet();
    crew.sandbox.configure("[roles.deep]\nagent = 'scripted'\nmodel = 'large'\nprompt = 'Think hard.'");
    let definition = "lead = 'Boss'\n\
        [[members]]\nname = 'worker'\nrole = 'Deep'\nprompt = '''\nImplement.\n@@model'''\ncolor = 'Pink'\n\
        [[members]]\nname = 'spare'\nagent = 'not-installed'\nenabled = false\n\
        [[members]]\nname = 'boss'\nagent = 'Scripted'\n";
    define(&crew, format!("\u{feff}{}", definition.replace('\n', "\r\n")));
    let crew = crew.another(json!({ "name": "CREW", "permissionMode": "ask" }));
    let team = crew.until_quiet();
    assert_eq!(
        (each(&team["members"], "name"), each(&team["members"], "agentType")),
        (vec!["worker", "boss"], vec!["general-purpose", "leader"])
    );
    assert_eq!(member(&team, "worker")["color"], "pink");
    crew.engine.call("orchestration.send", json!({ "to": "worker", "text": "Go" }));
    crew.until_said("worker", "large");
    assert_mentions(crew.told("worker").remove(0), "Think hard.\n\nImplement.\n");
    assert_eq!(crew.engine.session(&crew.key("worker"))["permissionMode"], "ask");
}

#[test]
fn a_mistake_is_reported_with_its_file_line_and_cause() {
    let crew = crew();
    let lead = "[[members]]\nname = 'lead'\nagent = 'lead'\n";
    for (more, line, cause) in [
        ("[[members]]\nname = 'a'\nagent = 'nobody'", 6, "Agent not found: nobody"),
        ("[[members]]\nname = 'a'\nrole = 'deep'", 6, "no [roles.deep]"),
        ("[[members]]\nname = 'a'", 5, "needs one of `agent` and `role`"),
        ("[[members]]\nname = 'LEAD'\nagent = 'lead'", 5, "used twice"),
        ("[[members]]\nname = 'user'\nagent = 'lead'", 5, "reserved"),
        ("[[members]]\nname = '*'\nagent = 'lead'", 5, "letters, digits"),
        ("promt = 'x'", 4, "unknown field `promt`"),
        ("color = 'plaid'", 4, "expected one of `purple`"),
        ("model = ", 4, "quoted"),
    ] {
        define(&crew, format!("{lead}{more}"));
        let error = refusal(&crew);
        assert_eq!(error["code"], "invalid_config", "{error}");
        assert_mentions(error["message"].clone(), &format!("teams/crew.toml: line {line}: "));
        assert_mentions(error["message"].clone(), cause);
    }
    define(&crew, format!("lead = 'lead'\n{lead}enabled = false"));
    assert_mentions(refusal(&crew), "line 1: the lead");
    assert_mentions(crew.engine.call("teams.definitions", json!({})), "line 1: the lead");
    assert_eq!(crew.engine.refusal("teams.create", crew.params(json!({ "name": "../config" })))["code"], "not_found");
    assert_eq!(crew.count("teams.list", "teams"), 1);
}

#[test]
fn more_members_than_the_bound_are_refused_before_anything_is_made() {
    let crew = crew();
    define(&crew, (0..5).map(|index| format!("[[members]]\nname = 'm{index}'\nagent = 'lead'\n")).collect::<String>());
    assert_eq!(refusal(&crew)["code"], "limit_exceeded");
    assert_eq!(crew.count("orchestration.runList", "runs"), 1);
}

#[test]
fn the_projects_definition_wins_once_it_is_trusted_as_it_stands() {
    let crew = crew();
    let (file, cwd) = (crew.repository.join(".coppice/teams/crew.toml"), json!({ "cwd": crew.repository }));
    write(&file, "[[members]]\nname = 'ours'\nagent = 'lead'\n");
    assert_eq!(refusal(&crew)["code"], "untrusted");
    assert_eq!(
        crew.engine.refusal("teams.copy", json!({ "name": "crew", "to": "mine", "cwd": crew.repository }))["code"],
        "untrusted"
    );
    assert_eq!(
        crew.engine.call("projects.inspect", cwd.clone())["agentFiles"],
        json!([{ "path": ".coppice/teams/crew.toml", "trusted": false }])
    );
    crew.engine.call("projects.trust", cwd.clone());
    let team = crew.engine.call("teams.create", crew.params(json!({})));
    assert_eq!((&team["scope"], each(&team["members"], "name")), (&json!("project"), vec!["ours"]));

    write(&file, "[[members]]\nname = 'theirs'\nagent = 'lead'\n");
    assert_eq!(
        (&refusal(&crew)["code"], &crew.engine.call("projects.inspect", cwd)["trusted"]),
        (&json!("untrusted"), &json!(false))
    );
}

#[test]
fn two_teams_are_built_in_and_a_copy_can_be_edited() {
    let crew = crew();
    let listed = || crew.engine.call("teams.definitions", json!({}))["definitions"].take();
    assert_eq!(each(&listed(), "name"), ["build", "crew", "research"]);
    assert_eq!(each(&listed()[0]["members"], "agent"), ["claude", "codex", "codex", "claude"]);
    assert_eq!(each(&listed()[2]["members"], "name"), ["lead", "code", "history", "sceptic"]);

    let path = crew.engine.call("teams.copy", json!({ "name": "build" }))["path"].take();
    write(text(&path), std::fs::read_to_string(text(&path)).unwrap().replace("codex", "gemini"));
    assert_eq!(
        crew.engine.refusal("teams.copy", json!({ "name": "research", "to": "build" }))["code"],
        "invalid_state"
    );
    assert_eq!(crew.engine.refusal("teams.copy", json!({ "name": "build", "to": "../x" }))["code"], "invalid_params");
    assert_eq!(listed()[0]["members"][1]["agent"], "gemini");
}
