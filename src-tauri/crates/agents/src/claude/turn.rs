//! A turn: from the message that Claude starts on, or its own `init`, to the `result`.

use coppice_api::Millis;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Claude, failure_kind};
use crate::json::Lenient;
use crate::{AgentEvent, Ending, Failure, FailureKind, Message, UsageReport};

#[derive(Default)]
pub(super) struct Turn {
    /// The model's message whose text comes as deltas, and then once more whole.
    streaming: String,
    model: String,
    /// The id of the model's latest message.
    mark: Option<String>,
    context_tokens: Option<u64>,
    /// Claude's name for the error that ended the last model request.
    error: String,
    limit_resets_at: Option<Millis>,
    /// Why the driver itself interrupted the turn.
    given_up: Option<Failure>,
}

impl Claude {
    pub(super) fn send(&mut self, message: Message) {
        let uuid = Uuid::new_v4().to_string();
        let content = if message.images.is_empty() {
            json!(message.text)
        } else {
            json!(message.parts(|image| {
                json!({ "type": "image", "source": { "type": "base64", "media_type": image.media_type, "data": image.base64 } })
            }))
        };
        self.out.write(json!({ "type": "user", "uuid": uuid, "message": { "role": "user", "content": content } }));
        self.unstarted.push((uuid, message.id));
    }

    pub(super) fn interrupt(&mut self) {
        if self.turn.is_some() || !self.unstarted.is_empty() {
            self.control(json!({ "subtype": "interrupt", "cancel_queued": true }));
        }
    }

    pub(super) fn message_moved(&mut self, uuid: &str, state: &str) {
        let Some(index) = self.unstarted.iter().position(|(known, _)| known == uuid && state != "queued") else {
            return;
        };
        let (_, id) = self.unstarted.remove(index);
        match (state, &self.turn) {
            ("started", _) => {
                self.turn.get_or_insert_default();
                self.out.emit(AgentEvent::Accepted(id));
            }
            ("cancelled", None) => {
                self.out.emit(AgentEvent::Accepted(id));
                self.out.emit(AgentEvent::TurnEnded(Ok(Ending::Interrupted)));
            }
            _ => self.out.emit(AgentEvent::Rejected(id, Failure::other(format!("The message was {state} unread.")))),
        }
    }

    pub(super) fn began(&mut self) {
        match (&self.turn, self.unstarted.first().cloned()) {
            (Some(_), _) => {}
            (None, Some((uuid, _))) => self.message_moved(&uuid, "started"),
            (None, None) => {
                self.turn = Some(Turn::default());
                self.out.emit(AgentEvent::TurnBegan);
            }
        }
    }

    pub(super) fn streamed(&mut self, message: &Value) {
        let Some(turn) = self.turn.as_mut().filter(|_| message["parent_tool_use_id"].is_null()) else { return };
        let event = &message["event"];
        let block = format!("{} {}", turn.streaming, event["index"]);
        if let Some(id) = event["message"]["id"].some_text() {
            turn.streaming = id;
        } else if let Some(delta) = event["delta"]["text"].some_text() {
            self.out.emit(AgentEvent::Text { block, delta });
        } else if let Some(delta) = event["delta"]["thinking"].some_text() {
            self.out.emit(AgentEvent::Thinking { block, delta });
        }
    }

    pub(super) fn said(&mut self, message: &Value) {
        let said = &message["message"];
        self.has_spent = true;
        // A subagent's words reach the user in its tool's result.
        if let Some(turn) = self.turn.as_mut().filter(|_| message["parent_tool_use_id"].is_null()) {
            turn.error = message["error"].text().to_owned();
            turn.mark = message["uuid"].some_text().filter(|_| turn.error.is_empty());
            if let tokens @ 1.. = input_tokens(&said["usage"]) {
                turn.context_tokens = Some(tokens + said["usage"]["output_tokens"].count());
                turn.model = said["model"].text().to_owned();
            }
            if turn.error.is_empty() && said["id"] != turn.streaming {
                for delta in said["content"].list().iter().filter_map(|block| block["text"].some_text()) {
                    self.out.emit(AgentEvent::Text { block: message["uuid"].text().to_owned(), delta });
                }
            }
        }
        for block in said["content"].list().iter().filter(|block| block["type"] == "tool_use") {
            self.tools.started(block, &mut self.out);
        }
    }

    pub(super) fn retrying(&mut self, retry: &Value) {
        let Some(turn) = &mut self.turn else { return };
        // The first retry follows a refresh of the token. Claude would go on for minutes after that.
        if failure_kind(retry["error"].text(), None) == FailureKind::SignedOut && retry["attempt"].count() > 1 {
            turn.given_up = Some(Failure::signed_out(&self.launch.definition));
            return self.interrupt();
        }
        let cause = match (retry["error"].text(), retry["error_status"].as_u64()) {
            ("rate_limit", _) => "Rate limited".to_owned(),
            (_, Some(status)) => format!("The model answered with HTTP {status}"),
            (_, None) => "The model cannot be reached".to_owned(),
        };
        let reason = format!("{cause}. Retry {} of {}.", retry["attempt"], retry["max_retries"]);
        let until = retry["retry_delay_ms"].as_f64().map(|delay| coppice_api::now().saturating_add(delay as Millis));
        self.out.emit(AgentEvent::Delayed { reason, until });
    }

    pub(super) fn limit_changed(&mut self, limit: &Value) {
        if let Some(turn) = self.turn.as_mut().filter(|_| limit["status"] == "rejected") {
            turn.limit_resets_at = limit["resetsAt"].seconds_as_millis();
        }
    }

    pub(super) fn ended(&mut self, result: &Value) {
        let Some(turn) = self.turn.take() else { return };
        let mut models = result["modelUsage"].as_object().into_iter().flatten();
        let model = models.find(|(name, _)| name.starts_with(&turn.model)).filter(|_| turn.context_tokens.is_some());
        self.out.emit(AgentEvent::Usage(UsageReport {
            input_tokens: input_tokens(&result["usage"]),
            output_tokens: result["usage"]["output_tokens"].count(),
            total_cost_usd: result["total_cost_usd"].as_f64(),
            context_tokens: turn.context_tokens,
            context_window: model.and_then(|(_, usage)| usage["contextWindow"].as_u64()),
        }));
        let ending = if result["terminal_reason"].text().starts_with("aborted") {
            turn.given_up.map_or(Ok(Ending::Interrupted), Err)
        } else if result["is_error"] == true {
            let errors: Vec<_> = result["errors"].list().iter().map(Lenient::text).collect();
            let message = result["result"].some_text().unwrap_or_else(|| errors.join("\n"));
            Err(Failure::new(failure_kind(&turn.error, turn.limit_resets_at), message))
        } else {
            Ok(Ending::Finished)
        };
        // After an interrupt or a failure, the conversation may go on past the model's last message.
        self.out.events.extend(turn.mark.filter(|_| ending == Ok(Ending::Finished)).map(AgentEvent::Mark));
        self.end_turn_keeping_asks(ending);
    }
}

fn input_tokens(usage: &Value) -> u64 {
    ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]
        .map(|kind| usage[kind].count())
        .iter()
        .sum()
}
