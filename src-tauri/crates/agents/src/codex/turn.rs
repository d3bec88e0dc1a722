//! A turn, which takes two of Codex's when the user approves a plan.

use coppice_api::approvals::ApprovalRequest;
use coppice_api::sessions::PermissionMode;
use coppice_api::{Millis, RunId};
use serde_json::{Value, json};

use super::{Codex, Purpose};
use crate::json::Lenient;
use crate::{AgentEvent, Ending, Failure, Message, UsageReport};

/// The request by which a plan is put to the user. Codex's own are named by JSON, which this is not.
pub(super) const PLAN_REQUEST: &str = "plan";

pub(super) enum Turn {
    /// With Codex's id for it.
    Running(String),
    /// Over, but whether a steering message got in is still to be heard.
    Closing(Result<Ending, Failure>),
    PlanProposed,
    PlanApproved,
}

impl Codex {
    pub(super) fn send(&mut self, message: Message) {
        let mut params = self.turn_settings();
        let thread = &self.thread.id;
        let (method, params) = match slash_command(&message.text).filter(|_| message.images.is_empty()) {
            Some(("compact", "")) => ("thread/compact/start", json!({ "threadId": thread })),
            Some(("review", what)) => {
                self.rpc.request(Purpose::Unheeded, "thread/settings/update", params);
                let kind = if what.is_empty() { "uncommittedChanges" } else { "custom" };
                ("review/start", json!({ "threadId": thread, "target": { "type": kind, "instructions": what } }))
            }
            _ => {
                params["input"] = self.input(&message);
                ("turn/start", params)
            }
        };
        self.unstarted = Some(message.id);
        self.interrupting = false;
        self.rpc.request(Purpose::Begin, method, params);
    }

    fn input(&self, message: &Message) -> Value {
        let mut parts = message.parts(
            |image| json!({ "type": "image", "url": format!("data:{};base64,{}", image.media_type, image.base64) }),
        );
        let skill = slash_command(&message.text).and_then(|(name, _)| self.thread.skills.get_key_value(name));
        parts.extend(skill.map(|(name, path)| json!({ "type": "skill", "name": name, "path": path })));
        parts.into()
    }

    pub(super) fn begin_answered(&mut self, result: Result<&Value, Failure>) {
        match (result, &self.turn) {
            (Err(failure), Some(Turn::PlanApproved)) => self.end_turn(Err(failure)),
            (Err(failure), _) => {
                self.rpc.out.events.extend(self.unstarted.take().map(|id| AgentEvent::Rejected(id, failure)));
            }
            // It joined a turn that Codex had begun by itself.
            (Ok(_), Some(Turn::Running(_))) => {
                self.rpc.out.events.extend(self.unstarted.take().map(AgentEvent::Accepted));
            }
            (Ok(_), _) => {}
        }
    }

    pub(super) fn began(&mut self, id: &str) {
        match (self.unstarted.take(), self.turn.replace(Turn::Running(id.to_owned()))) {
            (Some(message), _) => self.rpc.out.emit(AgentEvent::Accepted(message)),
            (None, None) => {
                self.interrupting = false;
                self.rpc.out.emit(AgentEvent::TurnBegan);
            }
            (None, Some(_)) => self.ask_withdrawn(PLAN_REQUEST),
        }
        if self.interrupting {
            self.interrupt();
        }
    }

    pub(super) fn steer(&mut self, message: Message) {
        match &self.turn {
            Some(Turn::Running(turn)) if !self.interrupting => {
                let params =
                    json!({ "threadId": self.thread.id, "expectedTurnId": turn, "input": self.input(&message) });
                self.rpc.request(Purpose::Steer(message.id), "turn/steer", params);
            }
            _ => self.rpc.out.emit(AgentEvent::Rejected(message.id, Failure::turn_is_over())),
        }
    }

    pub(super) fn steer_answered(&mut self, id: RunId, result: Result<&Value, Failure>) {
        self.rpc.out.emit(match result {
            Ok(_) => AgentEvent::Accepted(id),
            Err(failure) => AgentEvent::Rejected(id, failure),
        });
        if let Some(Turn::Closing(ending)) = &self.turn {
            self.close(ending.clone());
        }
    }

    pub(super) fn interrupt(&mut self) {
        self.interrupting = true;
        match &self.turn {
            Some(Turn::Running(turn)) => {
                let params = json!({ "threadId": self.thread.id, "turnId": turn });
                self.rpc.request(Purpose::Unheeded, "turn/interrupt", params);
            }
            Some(Turn::PlanProposed) => self.end_turn(Ok(Ending::Interrupted)),
            // A turn that is about to begin is interrupted when it does.
            _ => {}
        }
    }

    pub(super) fn completed(&mut self, turn: &Value) {
        let ending = match turn["status"].text() {
            "failed" => Err(self.failure(&turn["error"])),
            "interrupted" => {
                // Codex leaves the turn's commands running.
                let params = json!({ "threadId": self.thread.id });
                self.rpc.request(Purpose::Unheeded, "thread/backgroundTerminals/clean", params);
                Ok(Ending::Interrupted)
            }
            _ => Ok(Ending::Finished),
        };
        if self.turn.is_some() {
            self.rpc.out.events.extend(turn["id"].some_text().map(AgentEvent::Mark));
            self.close(ending);
        }
    }

    fn close(&mut self, ending: Result<Ending, Failure>) {
        if self.rpc.awaits(|purpose| matches!(purpose, Purpose::Steer(_))) {
            self.turn = Some(Turn::Closing(ending));
            return;
        }
        match self.items.take_plan() {
            Some(plan) if ending == Ok(Ending::Finished) && !self.interrupting => {
                self.turn = Some(Turn::PlanProposed);
                self.ask_about_plan(ApprovalRequest::Plan { plan });
            }
            _ => self.end_turn(ending),
        }
    }

    pub(super) fn plan_answered(&mut self, approved: bool) {
        if !approved {
            return self.end_turn(Ok(Ending::Finished));
        }
        self.launch.permission_mode = self.launch.permission_mode.max(PermissionMode::Ask);
        let mut params = self.turn_settings();
        params["input"] = json!([{ "type": "text", "text": "I approve the plan. Carry it out." }]);
        self.turn = Some(Turn::PlanApproved);
        self.rpc.request(Purpose::Begin, "turn/start", params);
    }

    fn end_turn(&mut self, ending: Result<Ending, Failure>) {
        self.turn = None;
        self.items.turn_ended(ending == Ok(Ending::Interrupted));
        self.report_background();
        self.end_turn_keeping_asks(ending);
    }
}

/// The name, and what follows it.
fn slash_command(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_end().strip_prefix('/')?;
    Some(text.split_once(char::is_whitespace).unwrap_or((text, "")))
}

/// Token use and limits.
#[derive(Default)]
pub(super) struct Meter {
    /// Input and output, over the whole thread.
    totals: Option<[u64; 2]>,
    pub limit_resets_at: Option<Millis>,
}

impl Meter {
    /// Codex repeats a report at times, and on resuming it reports the turn before.
    pub fn read(&mut self, usage: &Value, in_turn: bool) -> AgentEvent {
        let tokens = |part: &str| ["inputTokens", "outputTokens"].map(|kind| usage[part][kind].count());
        let total = tokens("total");
        let [input_tokens, output_tokens] = match self.totals.replace(total) {
            Some(before) => [0, 1].map(|kind| total[kind].saturating_sub(before[kind])),
            None if in_turn => tokens("last"),
            None => [0, 0],
        };
        AgentEvent::Usage(UsageReport {
            input_tokens,
            output_tokens,
            total_cost_usd: None,
            context_tokens: usage["last"]["totalTokens"].as_u64(),
            context_window: usage["modelContextWindow"].as_u64(),
        })
    }

    pub fn limits_changed(&mut self, limits: &Value) {
        let windows = [&limits["primary"], &limits["secondary"]].into_iter();
        let used_up = windows.filter(|window| window["usedPercent"].as_f64().is_some_and(|used| used >= 100.0));
        self.limit_resets_at = used_up.filter_map(|window| window["resetsAt"].seconds_as_millis()).max();
    }
}
