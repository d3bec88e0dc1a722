use std::path::Path;

use coppice_testkit::{Client, Value, eventually, is_alive, json, text};

use crate::project;
use crate::screen::Screen;

/// Opens a shell that starts a job, and a daemon that ignores polite signals. It gives all three processes.
fn busy_shell<'a>(engine: &'a Client, cwd: &Path) -> (Screen<'a>, Vec<u32>) {
    let mut shell = Screen::open(engine, cwd, Value::Null);
    shell.enter(r#"sleep 1000 & daemon=$(setsid -f sh -c 'trap "" HUP TERM; echo $$; exec sleep 1000 >&-')"#);
    let pids: Vec<_> = shell.expand("$$ $! $daemon").split(' ').map(|pid| pid.parse().unwrap()).collect();
    assert!(pids.len() == 3 && pids.iter().all(|pid| is_alive(*pid)));
    (shell, pids)
}

fn all_gone(pids: &[u32]) -> bool {
    !pids.iter().any(|pid| is_alive(*pid))
}

#[test]
fn closing_ends_all_that_it_started() {
    let (_sandbox, repository, engine) = project(&[]);
    let (shell, pids) = busy_shell(&engine, &repository);
    shell.call("terminals.close", json!({}));
    assert!(all_gone(&pids));
    engine.event("terminal.closed", |data| data["handle"] == shell.handle);
}

#[test]
fn leaving_the_shell_closes_its_terminal() {
    let (_sandbox, repository, engine) = project(&[]);
    let (shell, pids) = busy_shell(&engine, &repository);
    shell.enter("exit 0");
    engine.event("terminal.closed", |data| data["handle"] == shell.handle);
    assert!(all_gone(&pids));
}

#[test]
fn quitting_ends_every_terminal_and_answers_its_reader() {
    let (sandbox, repository, engine) = project(&[]);
    let (_, pids) = busy_shell(&engine, &repository);
    let (silent, reader) = (Screen::open(&engine, &repository, json!("sleep 1000")), Client::connect(&sandbox.home));
    let reading = reader.begin("terminals.read", json!({ "handle": silent.handle, "wait": true }));
    reader.call("engine.status", json!({}));
    engine.quit();
    assert!(all_gone(&pids));
    assert_eq!(reading.result()["ended"], true);
}

#[test]
fn nothing_outlives_a_killed_engine() {
    let (sandbox, repository, engine) = project(&[]);
    let (_, pids) = busy_shell(&engine, &repository);
    engine.kill();
    eventually("the terminal's processes are gone", || all_gone(&pids));
    assert_eq!(sandbox.start().call("terminals.list", json!({})), json!({ "terminals": [] }));
}

#[test]
fn deleting_a_session_closes_its_terminals_and_no_others() {
    let (_sandbox, repository, engine) = project(&[]);
    let key = engine.create_session(&repository, json!({}));
    let session = engine.session(&key);
    let worktree = Path::new(text(&session["spawnedCwd"]));
    let (inside, pids) = busy_shell(&engine, worktree);
    let lent = engine.call("terminals.create", json!({ "cwd": repository, "sessionKey": key }));
    let mut other = Screen::open(&engine, &repository, Value::Null);

    assert_eq!(engine.call("sessions.delete", json!({ "key": key })), json!({ "deleted": true }));
    assert!(all_gone(&pids) && !worktree.exists());
    assert_eq!([inside.record(), Screen::of(&engine, text(&lent["handle"])).record()], [Value::Null, Value::Null]);
    assert_eq!(other.expand("$((6 * 7))"), "42");
}
