//! A Claude lead with a Codex and an opencode member.

use coppice_testkit::{each, json, text, write};

use crate::lab::{Lab, offline};

fn member(name: &str, agent: &str, script: &str) -> String {
    format!("[[members]]\nname = '{name}'\nagent = '{agent}'\nprompt = '''\nYour part\n{script}'''\n")
}

#[test]
fn a_claude_lead_with_codex_and_opencode_finishes_two_tasks_on_one_branch() {
    offline(|| {
        let lab = Lab::new("claude");
        let (cwd, engine) = (lab.sandbox.repository("project", &[]), lab.sandbox.start());
        let plans = ["cart", "till"].map(|name| {
            format!(
                "@@mcp coppice task_create {}\n",
                json!({ "run": "@RUN", "spec": format!("Write the {name}"), "member": name })
            )
        });
        let leads = format!(
            "{}@@say Planned\n@@await merged\n@@mcp coppice worker_done {}",
            plans.concat(),
            json!({ "summary": "Both" })
        );
        let works = |name: &str| {
            let mail = json!({ "to": "lead", "text": format!("The {name} is written") });
            format!(
                "@@mcp coppice task_claim {{}}\n@@write {name}.txt {name}\n@@mcp coppice send {mail}\n@@mcp coppice worker_done {}",
                json!({ "summary": name })
            )
        };
        let members = [
            member("lead", "claude", &leads),
            member("cart", "codex", &works("cart")),
            member("till", "opencode", &works("till")),
        ];
        write(lab.sandbox.home.join("teams/shop.toml"), members.concat());

        let team = engine.call("teams.create", json!({ "name": "shop", "cwd": cwd, "objective": "Open the shop" }));
        engine.event("run.changed", |data| data["run"]["counts"]["completed"] == 2);
        lab.open_gate("merged");
        engine.event("team.changed", |data| data["status"] == "finished");

        let finished = engine.call("teams.get", json!({ "teamRunId": team["teamRunId"] }));
        assert_eq!(
            (&finished["summary"], each(&finished["members"], "status")),
            (&json!("Both"), vec!["completed"; 3])
        );
        assert_eq!(finished["messages"], 2);
        let run = engine.call("orchestration.runShow", json!({ "run": team["run"] }))["run"].take();
        let changed = lab.sandbox.sh(&cwd, &format!("git diff --name-only main {}", text(&run["branch"])));
        assert_eq!(changed, "cart.txt\ntill.txt");
    });
}
