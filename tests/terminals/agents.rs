use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use coppice_testkit::{Value, json, write};

use crate::project;
use crate::screen::Screen;

const PROMPT: &str = "next> ";

pub fn script(path: impl AsRef<Path>, content: &str) {
    write(&path, content);
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn an_agent_is_recognised_however_it_is_started_and_its_name_alone_is_not() {
    let (sandbox, cwd, engine) = project(&[("docs/claude", "up\n"), ("docs/codex.md", "up\n")]);
    let in_shell = "#!/bin/sh\necho up; read line\n";
    let in_node = "console.log('up'); process.stdin.resume();";
    for name in ["claude", "opencode", "helper", "remote"] {
        script(cwd.join("bin").join(name), in_shell);
    }
    script(cwd.join("bin/wrapper"), "#!/bin/sh\nbin/opencode\ntrue\n");
    script(cwd.join("bin/codex.js"), in_node);
    script(cwd.join("node_modules/@anthropic-ai/claude-code/cli.js"), in_node);
    sandbox.configure(
        "[agents.mine]\nprotocol = 'acp'\ncommand = ['helper', 'acp']\n\
         [agents.far]\nprotocol = 'acp'\ncommand = ['remote', 'host', 'agent', '--acp']",
    );
    let mut shell = Screen::open(&engine, &cwd, Value::Null);
    // This process's PATH has Node.
    shell.enter(&format!("PATH='{}' PS1='next''> '", std::env::var("PATH").unwrap()));
    shell.until(PROMPT);

    for (line, agent) in [
        ("bin/claude --resume", Some("claude")),
        ("bin/wrapper", Some("opencode")),
        ("sh -c 'bin/claude; true'", Some("claude")),
        ("node --no-warnings bin/codex.js", Some("codex")),
        ("node node_modules/@anthropic-ai/claude-code/cli.js", Some("claude")),
        ("bin/helper", Some("mine")),
        ("bin/remote host agent", Some("far")),
        ("bin/remote host", None),
        ("cat docs/claude -", None),
        ("tail -f docs/codex.md", None),
        ("sh -c 'echo up; read line' claude", None),
        ("sleep 1000 | bin/claude", None),
        ("bin/claude > /dev/null & cat docs/claude -", None),
    ] {
        shell.enter(line);
        shell.until("up\r\n");
        let record = shell.record();
        assert_eq!((record["agentId"].as_str(), &record["busy"]), (agent, &json!(true)), "{line}");
        shell.press("\x03");
        shell.until(PROMPT);
        let record = shell.record();
        assert_eq!((record["agentId"].as_str(), &record["busy"]), (None, &json!(false)), "after {line}");
    }
}

#[test]
fn clients_are_told_when_an_agent_comes_and_goes() {
    let (_sandbox, cwd, engine) = project(&[]);
    script(cwd.join("claude"), "#!/bin/sh\necho up; read line\n");
    let shell = Screen::open(&engine, &cwd, Value::Null);
    shell.enter("./claude; cat");
    let shown = engine.event("terminal.changed", |data| data["terminal"]["agentId"] == "claude");
    assert_eq!(shown["terminal"]["title"], "Claude");
    shell.enter("");
    let shown = engine.event("terminal.changed", |data| data["terminal"]["title"] == "cat");
    assert_eq!(shown["terminal"]["agentId"], json!(null));
}
