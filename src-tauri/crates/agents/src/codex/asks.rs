//! Codex's requests for approval, and its questions.

use coppice_api::approvals::ApprovalRequest;
use serde_json::{Map, Value, json};

use super::Codex;
use super::items::script;
use super::turn::PLAN_REQUEST;
use crate::json::Lenient;
use crate::shapes::question;
use crate::{AgentEvent, Answer, Ending, Failure};

pub(super) struct Ask {
    id: Value,
    params: Value,
    what: ApprovalRequest,
}

impl Codex {
    pub(super) fn asked(&mut self, id: &Value, method: &str, params: &Value) {
        let what = match method {
            "item/commandExecution/requestApproval" => self.command_request(params),
            "item/fileChange/requestApproval" => self.items.edit_request(params["itemId"].text()),
            "item/tool/requestUserInput" => {
                ApprovalRequest::Questions { questions: params["questions"].list().iter().map(question).collect() }
            }
            "mcpServer/elicitation/request" if params["_meta"]["codex_approval_kind"] == "mcp_tool_call" => {
                self.items.mcp_request(params["serverName"].text(), params["message"].text())
            }
            "mcpServer/elicitation/request" => {
                let (server, message) = (params["serverName"].text(), params["message"].text());
                self.warn(&format!("{server} asked for a form to be filled in, which Coppice cannot show: {message}"));
                return self.rpc.respond(id, json!({ "action": "decline" }));
            }
            // The sandbox is never widened. Codex can still ask to run one command outside it.
            "item/permissions/requestApproval" => {
                return self.rpc.respond(id, json!({ "permissions": {}, "scope": "turn" }));
            }
            _ => return self.rpc.refuse(id, method),
        };
        self.ask(id.to_string(), Ask { id: id.clone(), params: params.clone(), what });
    }

    pub(super) fn ask_about_plan(&mut self, what: ApprovalRequest) {
        self.ask(PLAN_REQUEST.to_owned(), Ask { id: Value::Null, params: Value::Null, what });
    }

    fn ask(&mut self, request: String, ask: Ask) {
        self.rpc.out.emit(AgentEvent::Asked { request: request.clone(), what: ask.what.clone() });
        self.asks.insert(request, ask);
    }

    fn command_request(&self, params: &Value) -> ApprovalRequest {
        let (command, reason) = (script(params["command"].text()), params["reason"].some_text());
        if let Some(host) = params["networkApprovalContext"]["host"].some_text() {
            return ApprovalRequest::Tool { name: format!("Network access to {host}"), detail: command };
        }
        if params["kind"] == "writeStdin" || command.is_empty() {
            let detail = format!("{command}\n{}", reason.unwrap_or_default());
            return ApprovalRequest::Tool { name: "Input to a running command".to_owned(), detail };
        }
        // The folder is part of what is approved.
        let elsewhere = params["cwd"].as_str().filter(|cwd| self.launch.cwd != std::path::Path::new(cwd));
        let command = match elsewhere.and_then(|cwd| shlex::try_quote(cwd).ok()) {
            Some(cwd) => format!("cd {cwd} && {command}"),
            None => command,
        };
        ApprovalRequest::Command { command, reason }
    }

    pub(super) fn answer(&mut self, request: &str, answer: Answer) {
        let Some(Ask { id, params, what }) = self.asks.remove(request) else { return };
        let verdict = if answer == Answer::Deny { "decline" } else { "accept" };
        let result = match (what, answer) {
            (ApprovalRequest::Plan { .. }, answer) => return self.plan_answered(answer != Answer::Deny),
            (ApprovalRequest::Questions { .. }, Answer::Replies(replies)) => {
                let ids = params["questions"].list().iter().map(|asked| asked["id"].text().to_owned());
                let answers: Map<_, _> = ids.zip(replies.iter().map(|reply| json!({ "answers": reply }))).collect();
                json!({ "answers": answers })
            }
            (ApprovalRequest::Questions { .. }, _) => json!({ "answers": {} }),
            _ if params["serverName"].is_string() => json!({ "action": verdict, "content": {} }),
            _ => json!({ "decision": verdict }),
        };
        self.rpc.respond(&id, result);
    }

    pub(super) fn ask_withdrawn(&mut self, request: &str) {
        if self.asks.remove(request).is_some() {
            self.rpc.out.emit(AgentEvent::AskWithdrawn { request: request.to_owned() });
        }
    }

    /// A subagent still waits for its answer after the turn.
    pub(super) fn end_turn_keeping_asks(&mut self, ending: Result<Ending, Failure>) {
        let over = self.asks.extract_if(|_, ask| !self.busy_subagents.contains(ask.params["threadId"].text()));
        self.rpc.out.end_turn(over.map(|(request, _)| request), ending);
    }
}
