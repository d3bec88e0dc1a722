//! Installing an agent with the real npm, from a registry on loopback.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use coppice_testkit::{Value, json, list, text, write};

use crate::lab::{Lab, offline};

const REGISTRY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agents/mock/registry.mjs");

#[test]
fn a_missing_agent_is_installed_and_a_broken_release_does_not_replace_it() {
    offline(|| {
        let mut lab = Lab::new("codex");
        let package = lab.user.join("package");
        let publish = |sandbox: &coppice_testkit::Sandbox, version: &str, program: &str| {
            let manifest = json!({ "name": "@openai/codex", "version": version, "bin": { "codex": "codex" } });
            write(package.join("package.json"), manifest.to_string());
            write(package.join("codex"), format!("#!/bin/sh\n{program}\n"));
            sandbox.sh(&lab.user, "tar czf package.tgz package");
        };
        publish(&lab.sandbox, "1.0.0", "echo codex-cli 1.0.0");
        let mut registry = lab.sandbox.command("node").arg(REGISTRY).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(registry.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let path = std::env::var("PATH").unwrap();
        lab.sandbox.set_env("PATH", path.split_once(':').unwrap().1);
        lab.sandbox.set_env("npm_config_offline", "false");
        lab.sandbox.set_env("npm_config_prefer_online", "true");
        lab.sandbox.set_env("npm_config_registry", address);
        let engine = lab.sandbox.start();
        let codex = || -> Value {
            let agents = engine.call("agents.list", json!({}));
            list(&agents["agents"]).iter().find(|agent| agent["id"] == "codex").unwrap().clone()
        };
        assert_eq!(codex()["available"], false);

        assert_eq!(engine.call("agents.install", json!({ "id": "codex" }))["version"], "1.0.0");
        engine.event("agent.installing", |data| text(&data["message"]).contains("fetched"));
        engine.event("agent.installing", |data| data["message"] == "Installed Codex 1.0.0");

        publish(&lab.sandbox, "2.0.0", "exit 1");
        assert_eq!(engine.refusal("agents.install", json!({ "id": "codex" }))["code"], "install_failed");
        assert_eq!(codex()["version"], "1.0.0");
        registry.kill().unwrap();
        registry.wait().unwrap();
    });
}
