use std::io::{Read, Write};
use std::process::{Child, Stdio};

use coppice_testkit::text;

use crate::User;

/// A command on a pseudo-terminal, which `script` provides.
struct Session {
    child: Child,
    screen: Vec<u8>,
}

impl Session {
    fn start(user: &User, args: &str) -> Self {
        let line = format!("exec '{}' {args}", user.sandbox.program.display());
        let mut script = user.sandbox.command("script");
        script.args(["--quiet", "--return", "--command", &line, "/dev/null"]).current_dir(&user.repository);
        Self { child: script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(), screen: Vec::new() }
    }

    fn at(&mut self, awaited: &str, typed: &str) {
        let (start, mut byte) = (self.screen.len(), [0]);
        while !self.screen[start..].ends_with(awaited.as_bytes()) {
            let read = self.child.stdout.as_mut().unwrap().read_exact(&mut byte);
            assert!(read.is_ok(), "no {awaited:?} in {}", String::from_utf8_lossy(&self.screen));
            self.screen.push(byte[0]);
        }
        self.child.stdin.as_mut().unwrap().write_all(typed.as_bytes()).unwrap();
    }

    fn exit_code(mut self) -> Option<i32> {
        self.child.stdout.take().unwrap().read_to_end(&mut self.screen).unwrap();
        self.child.wait().unwrap().code()
    }
}

#[test]
fn approvals_are_asked_and_what_was_typed_beforehand_answers_nothing() {
    let user = User::new();
    let task = "'@@say Ready\n@@hold gate\n@@run touch no\n@@run touch yes\n@@run rm yes; touch yes'";
    let mut session = Session::start(&user, &format!("run -a scripted --here {task}"));
    session.at("Ready", "yes\n");
    session.at("yes", "");
    user.sandbox.open_gate("gate");
    session.at("[n]o: ", "what\n");
    session.at("[n]o: ", "n\n");
    session.at("[n]o: ", "A\n");
    session.at("[n]o: ", "");
    user.json(&["answer", "@@say", "allow"]);
    assert_eq!(session.exit_code(), Some(0));
    assert!(!user.repository.join("no").exists() && user.repository.join("yes").exists());
    let project =
        user.json(&["call", "projects.inspect", &coppice_testkit::json!({ "cwd": user.repository }).to_string()]);
    assert_eq!(coppice_testkit::each(&project["rules"], "command"), ["touch yes"]);
}

#[test]
fn ctrl_c_interrupts_the_turn_and_leaves_the_engine_running() {
    let user = User::new();
    let mut session = Session::start(&user, "run -a scripted '@@say Ready\n@@hold never'");
    session.at("Ready", "\x03");
    assert_eq!(session.exit_code(), Some(130));
    assert_eq!(text(&user.json(&["ls"])["sessions"][0]["status"]), "idle");
    assert!(coppice_testkit::is_alive(user.sandbox.agent_pids()[0]));
}
