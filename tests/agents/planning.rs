//! Plans and questions.

use coppice_testkit::{each, json, text};

use crate::lab::Lab;

pub fn shows_its_steps(lab: Lab) {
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
    let chat = lab.chat(&[], "edit");
    assert_eq!(chat.turn(&script), ["ok"]);
    let plans = chat.new_items("plan");
    assert_eq!((plans.len(), chat.new_items("tool").len()), (1, 0));
    assert_eq!(each(&plans[0]["plan"], "text"), ["Dig", "Plant"]);
    assert_eq!(each(&plans[0]["plan"], "status"), ["in_progress", "pending"]);
}

pub fn asks_questions(lab: Lab) {
    let chat = lab.chat(&[], "plan");
    let options = ["Oak", "Ash"].map(|label| json!({ "label": label, "description": "A tree" }));
    let mut question = json!({ "question": "Which tree?", "header": "Tree", "options": options });
    let tool = if lab.agent == "claude" {
        question["multiSelect"] = false.into();
        "AskUserQuestion"
    } else {
        question["id"] = "tree".into();
        "message_user.request_user_input"
    };
    let script = format!("@@tool {tool} {}\n@@result", json!({ "questions": [question] }));
    let turn = chat.begin_turn(&script);
    let asked = chat.next_approval(&chat.key);
    assert_eq!(each(&asked["request"]["questions"], "text"), ["Which tree?"]);
    assert_eq!(each(&asked["request"]["questions"][0]["options"], "label"), ["Oak", "Ash"]);
    chat.call("approvals.answer", json!({ "id": asked["id"], "decision": "allow", "answers": [["Hazel"]] }));
    assert!(chat.finish(&turn)[0].contains("Hazel"));

    let turn = chat.begin_turn(&script);
    chat.next_approval(&chat.key);
    chat.tell("chat.abort");
    assert_eq!(chat.wait_for_turn(&turn), "aborted");
    assert_eq!(chat.new_items("approval")[0]["approval"]["outcome"], "withdrawn");
}

pub fn changes_nothing_until_its_plan_is_approved(lab: Lab) {
    let chat = lab.chat(&[], "plan");
    let write = format!("@@write {} sapling", chat.cwd.join("tree.txt").display());
    chat.turn(&write);
    let propose = |plan: &str| match lab.agent {
        "claude" => {
            // Claude tells the model where its plan goes.
            let find = r"grep -o '/[[:alnum:]/.-]*/plans/[[:alnum:]-]*\.md' requests.jsonl | head -n 1";
            chat.turn(&format!("@@write {} {plan}", lab.sandbox.sh(&lab.user, find)));
            "@@tool ExitPlanMode {}".to_owned()
        }
        "codex" => format!("@@say <proposed_plan>\\n{plan}\\n</proposed_plan>\n@@stop"),
        _ => format!("@@write plan.md {plan}\n@@tool exit_plan_mode {{\"plan_filename\": \"plan.md\"}}"),
    };
    let turn = chat.begin_turn(&propose("Plant it"));
    assert_eq!(text(&chat.decide("deny")["plan"]).trim(), "Plant it");
    chat.finish(&turn);
    assert_eq!((chat.read("tree.txt"), text(&chat.session(&chat.key)["permissionMode"])), (None, "plan"));

    let turn = chat.begin_turn(&format!("{}\n{write}", propose("Plant it deeper")));
    assert_eq!(text(&chat.decide("allow")["plan"]).trim(), "Plant it deeper");
    chat.finish(&turn);
    assert_eq!(chat.read("tree.txt").as_deref(), Some("sapling\n"));
}
