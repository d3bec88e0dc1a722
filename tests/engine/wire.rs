use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;

use coppice_testkit::json;

use crate::*;

/// A connection with nothing between the test and the bytes.
struct Raw {
    lines: BufReader<UnixStream>,
    token: Value,
}

impl Raw {
    fn open(sandbox: &Sandbox) -> Self {
        let info: Value = std::fs::read_to_string(sandbox.home.join("engine.json")).unwrap().parse().unwrap();
        Self {
            lines: BufReader::new(UnixStream::connect(text(&info["socket"])).unwrap()),
            token: info["token"].clone(),
        }
    }

    fn exchange(&mut self, line: impl ToString) -> Value {
        self.lines.get_mut().write_all((line.to_string() + "\n").as_bytes()).unwrap();
        self.lines.by_ref().lines().next().unwrap().unwrap().parse().unwrap()
    }

    fn call(&mut self, method: &str) -> Value {
        self.exchange(json!({ "id": "1", "authToken": self.token, "method": method }))
    }
}

#[test]
fn the_data_directory_is_private_and_names_its_engine_while_it_runs() {
    let sandbox = sandbox();
    let engine = sandbox.start();
    let mode = |name: &str| sandbox.home.join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(""), mode("engine.json")), (0o700, 0o600));
    let status = json!({ "version": env!("CARGO_PKG_VERSION"), "pid": engine.pid() });
    assert_eq!(Raw::open(&sandbox).call("engine.status"), json!({ "id": "1", "ok": true, "result": status }));
    assert!(sandbox.home.join("logs").read_dir().unwrap().next().is_some());

    let second = sandbox.coppice().arg("serve").output().unwrap();
    assert!(!second.status.success() && String::from_utf8_lossy(&second.stderr).contains("already running"));
    engine.quit();
    assert!(!sandbox.home.join("engine.json").exists());
}

#[test]
fn each_bad_request_gets_its_code_and_the_connection_goes_on() {
    let sandbox = sandbox();
    let _engine = sandbox.start();
    let mut raw = Raw::open(&sandbox);
    let token = raw.token.clone();
    for (request, code) in [
        (json!({ "id": "1", "method": "engine.status" }), "unauthorized"),
        (json!({ "id": "2", "authToken": "guess", "method": "engine.status" }), "unauthorized"),
        (json!({ "id": "3", "authToken": token, "method": "engine.dance" }), "unknown_method"),
        (
            json!({ "id": 4, "authToken": token, "method": "tabs.open", "params": { "sessionKey": 7 } }),
            "invalid_params",
        ),
        (json!({ "id": "5", "authToken": token }), "invalid_params"),
        (
            json!({ "id": "6", "authToken": token, "method": "tabs.list", "orchestrationContractVersion": 2 }),
            "contract_mismatch",
        ),
    ] {
        let reply = raw.exchange(&request);
        assert_eq!((&reply["id"], &reply["ok"], text(&reply["error"]["code"])), (&request["id"], &json!(false), code));
        assert!(!list(&reply["error"]["data"]["nextSteps"]).is_empty());
    }
    assert_eq!(raw.exchange("not json")["error"]["code"], "invalid_params");
    assert_eq!(raw.exchange("x".repeat((64 << 20) + 10))["error"]["code"], "limit_exceeded");
    assert_eq!(raw.call("engine.status")["ok"], true);
}

#[test]
fn calls_on_one_connection_run_concurrently() {
    let (sandbox, key, engine) = session();
    let waiting = engine.begin("agent.wait", json!({ "runId": engine.send(&key, "@@hold gate") }));
    assert_eq!(engine.session(&key)["status"], "working");
    sandbox.open_gate("gate");
    assert_eq!(waiting.result()["status"], "ok");
}

#[test]
fn a_subscriber_resumes_from_its_number_even_after_a_relaunch() {
    let (sandbox, key, engine) = session();
    engine.ask(&key, "hello");
    let all = engine.events();
    assert!(all.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
    engine.kill();

    let _engine = sandbox.start();
    let (late, lost) = (Client::connect(&sandbox.home), Client::connect(&sandbox.home));
    late.call("events.subscribe", json!({ "after": 3 }));
    assert_eq!(late.events(), all[3..]);
    lost.call("events.subscribe", json!({ "after": 1_000_000 }));
    assert_eq!(each(&json!(lost.events()), "event"), ["events.reset"]);
}

#[test]
fn a_subscriber_that_never_reads_holds_nobody_up() {
    let (sandbox, key, engine) = session();
    let mut deaf = Raw::open(&sandbox);
    deaf.call("events.subscribe");
    for _ in 0..100 {
        engine.call("drafts.set", json!({ "id": "new", "text": "x".repeat(20_000) }));
    }
    assert_eq!(engine.ask(&key, "@@say still here"), ["still here"]);
    engine.quit();
}

#[test]
fn a_data_directory_with_a_long_path_is_served() {
    let mut sandbox = sandbox();
    sandbox.home = sandbox.root.join("long ".repeat(30));
    sandbox.set_env("COPPICE_HOME", sandbox.home.clone());
    let engine = sandbox.start();
    assert_eq!(engine.call("engine.status", json!({}))["pid"], engine.pid());
    engine.quit();
}

#[test]
fn a_damaged_database_is_named_and_left_as_it_is() {
    let sandbox = sandbox();
    let (path, content) = (sandbox.home.join("coppice.db"), "not a database\n".repeat(100));
    coppice_testkit::write(&path, &content);
    let refused = sandbox.coppice().arg("ls").output().unwrap();
    assert_mentions(&json!(String::from_utf8_lossy(&refused.stderr)), "coppice.db in the data directory, is damaged");
    assert_eq!(std::fs::read_to_string(path).unwrap(), content);
}
