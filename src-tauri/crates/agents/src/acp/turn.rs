//! One prompt and what the agent does in answer.

use std::collections::HashMap;

use coppice_api::RunId;
use serde_json::{Value, json};

use super::tools::Tool;
use super::{Acp, Dialect, Purpose};
use crate::json::Lenient;
use crate::shapes::{content_text, plan, retrying};
use crate::{AgentEvent, Answer, Ending, Failure, FailureKind, Message, UsageReport};

#[derive(Default)]
pub(super) struct Turn {
    /// The message, until the agent has confirmed its settings.
    held: Option<Message>,
    /// The protocol has no acknowledgement, so the first output stands for one.
    unaccepted: Option<RunId>,
    interrupted: bool,
    had_error: bool,
    failure: Option<Failure>,
    tools: HashMap<String, Tool>,
    /// Tells messages apart for agents that give them no ids: a tool call comes between two.
    section: u32,
}

impl Acp {
    pub(super) fn begin(&mut self, message: Message) {
        self.turn = Some(Turn { unaccepted: Some(message.id.clone()), held: Some(message), ..Turn::default() });
        self.go_on_once_set();
    }

    pub(super) fn send_held_prompt(&mut self) {
        if let Some(message) = self.turn.as_mut().and_then(|turn| turn.held.take()) {
            self.prompt(message);
        }
    }

    pub(super) fn steer(&mut self, message: Message) {
        if self.options.can_steer && self.turn.as_ref().is_some_and(|turn| turn.held.is_none() && !turn.interrupted) {
            self.accept();
            self.rpc.out.emit(AgentEvent::Accepted(message.id.clone()));
            self.prompt(message);
        } else {
            self.rpc.out.emit(AgentEvent::Rejected(message.id, Failure::turn_is_over()));
        }
    }

    fn prompt(&mut self, message: Message) {
        let mut prompt =
            message.parts(|image| json!({ "type": "image", "mimeType": image.media_type, "data": image.base64 }));
        let instructions = self.instructions.take_if(|_| !message.text.starts_with('/'));
        prompt.extend(instructions.map(|text| json!({ "type": "text", "text": format!("\n\n{text}") })));
        self.rpc.request(Purpose::Prompt, "session/prompt", json!({ "sessionId": self.session, "prompt": prompt }));
    }

    fn accept(&mut self) {
        if let Some(id) = self.turn.as_mut().and_then(|turn| turn.unaccepted.take()) {
            self.rpc.out.emit(AgentEvent::Accepted(id));
        }
    }

    /// A request to the model failed. An error that ends the turn is followed at once by the prompt's answer.
    pub(super) fn request_failed(&mut self, error: &str) {
        let Some(turn) = self.turn.as_mut().filter(|turn| !turn.interrupted) else { return };
        let failure = Failure::from_text(error);
        let again = std::mem::replace(&mut turn.had_error, true);
        if again || matches!(failure.kind, FailureKind::RateLimited { .. }) {
            self.accept();
            self.rpc.out.emit(retrying(&failure));
        }
    }

    pub(super) fn interrupt(&mut self) {
        let Some(turn) = &mut self.turn else { return };
        turn.interrupted = true;
        if turn.held.is_some() {
            return self.end_turn();
        }
        self.rpc.notify("session/cancel", json!({ "sessionId": self.session }));
        self.withdraw_asks();
    }

    pub(super) fn prompt_answered(&mut self, result: Result<&Value, Failure>) {
        let Some(turn) = &mut self.turn else { return };
        let answer = result.unwrap_or_else(|failure| {
            turn.failure = Some(failure);
            &Value::Null
        });
        let cut_short = match answer["stopReason"].text() {
            "max_tokens" => Some("The answer reached the model's length limit."),
            "max_turn_requests" => Some("The turn reached the agent's limit on model requests."),
            "refusal" => Some("The model refused to go on."),
            _ => None,
        };
        turn.interrupted |= answer["stopReason"] == "cancelled";
        if let Some(reason) = cut_short {
            turn.failure = Some(Failure::other(reason));
            self.accept();
        }
        if self.rpc.awaits(|purpose| matches!(purpose, Purpose::Prompt)) {
            return;
        }
        if let Some(usage) = answer.get("usage").filter(|usage| usage.is_object()) {
            let input = ["inputTokens", "cachedReadTokens", "cachedWriteTokens"];
            self.rpc.out.emit(AgentEvent::Usage(UsageReport {
                input_tokens: input.iter().map(|field| usage[field].count()).sum(),
                output_tokens: usage["outputTokens"].count(),
                ..UsageReport::default()
            }));
        }
        self.end_turn();
    }

    fn end_turn(&mut self) {
        self.withdraw_asks();
        let Some(turn) = self.turn.take() else { return };
        let ending = match turn.failure {
            _ if turn.interrupted => Ok(Ending::Interrupted),
            Some(failure) => Err(failure),
            None => Ok(Ending::Finished),
        };
        match (turn.unaccepted, ending) {
            (Some(id), Err(failure)) => self.rpc.out.emit(AgentEvent::Rejected(id, failure)),
            (id, ending) => {
                self.rpc.out.events.extend(id.map(AgentEvent::Accepted));
                self.rpc.out.emit(AgentEvent::TurnEnded(ending));
            }
        }
    }

    pub(super) fn updated(&mut self, update: &Value) {
        let event = match (update["sessionUpdate"].text(), &mut self.turn) {
            ("available_commands_update", _) => return self.commands_changed(&update["availableCommands"]),
            ("user_message_chunk" | "current_mode_update" | "config_option_update" | "session_info_update", _) => {
                return;
            }
            ("usage_update", _) if self.ready => return self.rpc.out.emit(usage(update)),
            ("agent_message_chunk", Some(turn)) => {
                let (block, delta) = turn.chunk(update);
                if self.dialect == Dialect::Gemini && delta.starts_with("[MODE_UPDATE]") {
                    return;
                }
                AgentEvent::Text { block, delta }
            }
            ("agent_thought_chunk", Some(turn)) => {
                let (block, delta) = turn.chunk(update);
                let block = format!("{block} thought");
                match self.dialect {
                    Dialect::Gemini if delta.starts_with("[Retry ") => retrying(&Failure::from_text(&delta)),
                    // Each of its chunks is a whole thought.
                    Dialect::Gemini => AgentEvent::Thinking { block, delta: delta + "\n\n" },
                    _ => AgentEvent::Thinking { block, delta },
                }
            }
            ("tool_call" | "tool_call_update", Some(turn)) => {
                let interrupted = turn.interrupted;
                let Some(event) = turn.tool(update).update(update, &self.launch.cwd, interrupted) else { return };
                event
            }
            ("plan", Some(_)) => plan(&update["entries"], "content"),
            (_, Some(_)) => AgentEvent::Unknown(update.to_string()),
            // Outside a turn, it is the replay of a loaded conversation.
            (_, None) => return,
        };
        self.accept();
        self.rpc.out.emit(event);
    }

    pub(super) fn asked(&mut self, id: &Value, params: &Value) {
        let Some(turn) = self.turn.as_mut().filter(|turn| !turn.interrupted) else {
            return self.rpc.respond(id, outcome(None));
        };
        let tool = turn.tool(&params["toolCall"]);
        let shown = tool.update(&params["toolCall"], &self.launch.cwd, false);
        let what = tool.request(&self.launch.cwd);
        let ask = json!({ "id": id, "options": params["options"], "toolCallId": params["toolCall"]["toolCallId"] });
        self.asks.insert(id.to_string(), ask);
        self.accept();
        self.rpc.out.events.extend(shown);
        self.rpc.out.emit(AgentEvent::Asked { request: id.to_string(), what });
    }

    pub(super) fn answer(&mut self, request: &str, answer: &Answer) {
        let (Some(ask), Some(turn)) = (self.asks.remove(request), &mut self.turn) else { return };
        turn.tool(&ask).denied = *answer == Answer::Deny;
        let kinds: &[&str] = if *answer == Answer::Deny { &["reject_once"] } else { &["allow_once", "allow_always"] };
        let option = kinds.iter().find_map(|kind| ask["options"].list().iter().find(|option| option["kind"] == *kind));
        self.rpc.respond(&ask["id"], outcome(option));
    }

    fn withdraw_asks(&mut self) {
        for (request, ask) in self.asks.drain() {
            self.rpc.respond(&ask["id"], outcome(None));
            self.rpc.out.emit(AgentEvent::AskWithdrawn { request });
        }
    }
}

impl Turn {
    fn chunk(&self, update: &Value) -> (String, String) {
        (format!("{}{}", update["messageId"].text(), self.section), content_text(&update["content"]))
    }

    fn tool(&mut self, update: &Value) -> &mut Tool {
        self.tools.entry(update["toolCallId"].text().to_owned()).or_insert_with(|| {
            self.section += 1;
            Tool::default()
        })
    }
}

fn outcome(option: Option<&Value>) -> Value {
    match option {
        Some(option) => json!({ "outcome": { "outcome": "selected", "optionId": option["optionId"] } }),
        None => json!({ "outcome": { "outcome": "cancelled" } }),
    }
}

fn usage(update: &Value) -> AgentEvent {
    AgentEvent::Usage(UsageReport {
        total_cost_usd: update["cost"]["amount"].as_f64().filter(|_| update["cost"]["currency"] == "USD"),
        context_tokens: update["used"].as_u64(),
        context_window: update["size"].as_u64(),
        ..UsageReport::default()
    })
}
