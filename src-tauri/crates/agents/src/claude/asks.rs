//! Claude's requests for permission, which also carry its questions and plans.

use std::path::Path;

use coppice_api::approvals::ApprovalRequest;
use serde_json::{Map, Value, json};

use super::tools::{coppice_tool, edited_path, proposed_diff};
use super::{COMMAND_TOOLS, Claude};
use crate::json::Lenient;
use crate::shapes::question;
use crate::{AgentEvent, Answer, Ending, Failure};

impl Claude {
    pub(super) fn asked(&mut self, id: &str, request: &Value) {
        if request["subtype"] != "can_use_tool" {
            let error = format!("Coppice does not offer {}", request["subtype"].text());
            return self.respond(json!({ "subtype": "error", "request_id": id, "error": error }));
        }
        self.asks.insert(id.to_owned(), request.clone());
        if coppice_tool(request["tool_name"].text()).is_some() {
            return self.answer(id, Answer::Allow);
        }
        let what = approval(request, &self.launch.cwd);
        if let ApprovalRequest::Edit { diffs, .. } = &what {
            self.tools.propose(request["tool_use_id"].text(), diffs.clone(), &mut self.out);
        }
        self.out.emit(AgentEvent::Asked { request: id.to_owned(), what });
    }

    pub(super) fn ask_withdrawn(&mut self, id: &str) {
        if self.asks.remove(id).is_some() {
            self.out.emit(AgentEvent::AskWithdrawn { request: id.to_owned() });
        }
    }

    /// A subagent in the background still waits for its answer after the turn.
    pub(super) fn end_turn_keeping_asks(&mut self, ending: Result<Ending, Failure>) {
        let over = self.asks.extract_if(|_, request| request["agent_id"].is_null());
        self.out.end_turn(over.map(|(id, _)| id), ending);
    }

    pub(super) fn answer(&mut self, id: &str, answer: Answer) {
        let Some(mut request) = self.asks.remove(id) else { return };
        let mut input = request["input"].take();
        if let (Answer::Replies(replies), true) = (&answer, input.is_object()) {
            let questions = input["questions"].list().iter().map(|asked| asked["question"].text().to_owned());
            let answers: Map<_, _> = questions.zip(replies.iter().map(|reply| reply.join(", ").into())).collect();
            input["answers"] = answers.into();
        }
        let response = if answer == Answer::Deny {
            self.tools.deny(request["tool_use_id"].text());
            json!({ "behavior": "deny", "message": "The user did not allow this." })
        } else {
            json!({ "behavior": "allow", "updatedInput": input })
        };
        self.respond(json!({ "subtype": "success", "request_id": id, "response": response }));
    }

    fn respond(&mut self, response: Value) {
        self.out.write(json!({ "type": "control_response", "response": response }));
    }
}

fn approval(request: &Value, cwd: &Path) -> ApprovalRequest {
    let (name, input) = (request["tool_name"].text(), &request["input"]);
    if let Some(path) = edited_path(name, input) {
        return ApprovalRequest::Edit { diffs: vec![proposed_diff(cwd, &path, input)], paths: vec![cwd.join(path)] };
    }
    match (name, input["command"].some_text()) {
        (_, Some(command)) if COMMAND_TOOLS.contains(&name) => {
            ApprovalRequest::Command { command, reason: input["description"].some_text() }
        }
        ("AskUserQuestion", _) => {
            ApprovalRequest::Questions { questions: input["questions"].list().iter().map(question).collect() }
        }
        ("ExitPlanMode", _) => ApprovalRequest::Plan {
            plan: input["plan"].some_text().unwrap_or_else(|| "The plan is in the message above.".into()),
        },
        _ => ApprovalRequest::Tool { name: name.to_owned(), detail: input.pretty().unwrap_or_default() },
    }
}
