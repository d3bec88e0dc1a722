//! Plans and questions.

use coppice_testkit::{each, json, text};

use crate::lab::Lab;

pub fn shows_its_steps(mut lab: Lab) {
    let script = match lab.agent {
        "claude" => concat!(
            "@@tool TaskCreate {\"subject\": \"Dig\", \"description\": \"Deep\"}\n",
            "@@tool TaskCreate {\"subject\": \"Plant\", \"description\": \"Oak\"}\n",
            "@@tool TaskUpdate {\"taskId\": \"1\", \"status\": \"in_progress\"}",
        )
        .to_owned(),
        "codex" => {
            let plan = json!([{ "step": "Dig", "status": "in_progress" }, { "step": "Plant", "status": "pending" }]);
            format!("@@tool update_plan {}", json!({ "plan": plan }))
        }
        _ => {
            let todo = |content, status| json!({ "content": content, "status": status, "priority": "low" });
            format!("@@tool todowrite {}", json!({ "todos": [todo("Dig", "in_progress"), todo("Plant", "pending")] }))
        }
    };
    // The mock model does not search for tools that Claude holds back.
    lab.sandbox.set_env("ENABLE_TOOL_SEARCH", "false");
    let chat = lab.chat(&[], "edit");
    assert_eq!(chat.turn(&script), ["ok"]);
    let plans = chat.new_items("plan");
    assert_eq!((plans.len(), chat.new_items("tool").len()), (1, 0));
    assert_eq!(each(&plans[0]["plan"], "text"), ["Dig", "Plant"]);
    assert_eq!(each(&plans[0]["plan"], "status"), ["in_progress", "pending"]);
}

pub fn asks_questions_and_proposes_a_plan(mut lab: Lab) {
    lab.sandbox.set_env("ENABLE_TOOL_SEARCH", "false");
    let chat = lab.chat(&[], "plan");
    let options = ["Oak", "Ash"].map(|label| json!({ "label": label, "description": "A tree" }));
    let mut question = json!({ "question": "Which tree?", "header": "Tree", "options": options });
    let (tool, proposal) = if lab.agent == "claude" {
        question["multiSelect"] = false.into();
        ("AskUserQuestion", "@@tool ExitPlanMode {}")
    } else {
        question["id"] = "tree".into();
        ("request_user_input", "@@say <proposed_plan>\\nPlant it\\n</proposed_plan>\n@@stop")
    };
    let turn = chat.begin_turn(&format!("@@tool {tool} {}\n@@result", json!({ "questions": [question] })));
    let asked = chat.next_approval(&chat.key);
    assert_eq!(each(&asked["request"]["questions"], "text"), ["Which tree?"]);
    assert_eq!(each(&asked["request"]["questions"][0]["options"], "label"), ["Oak", "Ash"]);
    chat.call("approvals.answer", json!({ "id": asked["id"], "decision": "allow", "answers": [["Hazel"]] }));
    assert!(chat.finish(&turn)[0].contains("Hazel"));

    if lab.agent == "claude" {
        let plan_file =
            lab.sandbox.sh(&lab.user, r"grep -o '/[[:alnum:]/.-]*/plans/[[:alnum:]-]*\.md' requests.jsonl | head -n 1");
        chat.turn(&format!("@@write {plan_file} Plant it"));
    }
    let write = format!("@@write {} sapling", chat.cwd.join("tree.txt").display());
    chat.turn(&write);
    let turn = chat.begin_turn(proposal);
    assert_eq!(text(&chat.decide("deny")["plan"]).trim(), "Plant it");
    chat.finish(&turn);
    assert_eq!((chat.read("tree.txt"), text(&chat.session(&chat.key)["permissionMode"])), (None, "plan"));

    let turn = chat.begin_turn(&format!("{proposal}\n{write}"));
    chat.decide("allow");
    chat.finish(&turn);
    assert_eq!(chat.read("tree.txt").as_deref(), Some("sapling\n"));
}
