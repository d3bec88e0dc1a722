use std::os::unix::fs::PermissionsExt;

use coppice_testkit::{eventually, is_alive, json, write};

use crate::*;

fn leave_a_server(engine: &Client, key: &str) -> u32 {
    engine.ask(key, "@@exec nohup sleep 3600 >/dev/null 2>&1 & echo $!");
    let pid = texts(engine, key, "tool")[0].trim().parse().unwrap();
    assert!(is_alive(pid));
    pid
}

#[test]
fn stopping_or_deleting_a_session_ends_the_server_that_its_agent_left() {
    for method in ["sessions.stop", "sessions.delete"] {
        let (sandbox, key, engine) = session();
        let server = leave_a_server(&engine, &key);
        engine.call(method, json!({ "key": key }));
        assert!(!is_alive(server) && !is_alive(sandbox.agent_pids()[0]), "{method}");
    }
}

#[test]
fn killing_the_engine_ends_the_server_that_an_agent_left() {
    let (_sandbox, key, engine) = session();
    let servers = [leave_a_server(&engine, &key), engine.ask(&key, "@@daemon")[0].parse().unwrap()];
    engine.kill();
    eventually("the servers have ended", || !servers.into_iter().any(is_alive));
}

#[test]
fn only_an_agent_with_nothing_to_do_is_stopped_and_it_resumes_on_the_next_message() {
    let (sandbox, repository, engine) = project();
    sandbox.configure("idle_seconds = 1");
    let [silent, serving, idle] = [(); 3].map(|()| engine.create_session(&repository, json!({ "message": "kiwi" })));
    let silent_turn = engine.send(&silent, "@@hold gate");
    let server = leave_a_server(&engine, &serving);
    let idle_pid = engine.ask(&idle, "@@pid")[0].parse().unwrap();

    eventually("the idle agent has been stopped", || !is_alive(idle_pid));
    assert_eq!(engine.session(&idle)["status"], "idle");
    assert_eq!(engine.ask(&idle, "@@find kiwi"), ["found"]);
    assert!(is_alive(server));
    sandbox.open_gate("gate");
    assert_eq!(engine.wait_for_turn(&silent_turn), "ok");
}

#[test]
fn agents_are_found_from_a_bare_path() {
    let mut sandbox = sandbox();
    let user = sandbox.root.join("user");
    for (path, version) in
        [(".local/bin/claude", "1.1"), (".nvm/versions/node/v22.1.0/bin/codex", "2.2"), ("brew/bin/opencode", "3.3")]
    {
        write(user.join(path), format!("#!/bin/sh\necho {version}\n"));
        std::fs::set_permissions(user.join(path), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    write(user.join(".profile"), "echo Welcome\nexport PATH=$HOME/brew/bin:$PATH\n");
    sandbox.set_env("PATH", sandbox.root.join("empty"));

    let agents = sandbox.start().call("agents.list", json!({}));
    assert_eq!(each(&json!(list(&agents["agents"])[..3]), "version"), ["1.1", "2.2", "3.3"]);
}

#[test]
fn an_agent_runs_in_its_worktree_with_its_own_variables() {
    let (sandbox, repository, engine) = project();
    sandbox.configure(&format!("{}env = {{ FLAVOUR = \"kiwi\" }}", sandbox.scripted_agent("mine", &[])));
    let key = engine.create_session(&repository, json!({ "agentId": "mine" }));
    let said = engine.ask(&key, "@@cwd\n@@env FLAVOUR\n@@env COPPICE_PORT\n@@env COPPICE_TOKEN");
    assert_eq!((PathBuf::from(&said[0]), &*said[1]), (folder_of(&engine, &key), "kiwi"));
    assert!(said[2].parse::<u16>().is_ok());
    assert!(!std::fs::read_to_string(sandbox.home.join("engine.json")).unwrap().contains(&said[3]));
}
