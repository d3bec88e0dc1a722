//! The shapes that the protocols have in common.

use coppice_api::agents::SlashCommand;
use coppice_api::approvals::{Question, QuestionOption};
use coppice_api::transcript::{PlanStep, StepStatus};
use serde_json::{Value, json};

use crate::json::Lenient;
use crate::{AgentEvent, Failure, FailureKind, Image, Message};

const CAUSE_LIMIT: usize = 200;

impl Message {
    pub(crate) fn parts(&self, image: impl Fn(&Image) -> Value) -> Vec<Value> {
        let text = (!self.text.is_empty()).then(|| json!({ "type": "text", "text": self.text }));
        text.into_iter().chain(self.images.iter().map(image)).collect()
    }
}

/// Of a string, a content block or a list of blocks.
pub(crate) fn content_text(content: &Value) -> String {
    match (content, content["type"].text()) {
        (Value::String(text), _) => text.clone(),
        (Value::Array(blocks), _) => blocks.iter().map(content_text).collect::<Vec<_>>().join("\n"),
        (_, "text" | "") => content["text"].text().to_owned(),
        (_, "resource") => content["resource"].first_text(&["text", "uri"]).unwrap_or_default(),
        (_, "resource_link") => content["uri"].text().to_owned(),
        (_, other) => format!("[{other}]"),
    }
}

pub(crate) fn plan(steps: &Value, text_field: &str) -> AgentEvent {
    let step = |step: &Value| PlanStep { text: step[text_field].text().into(), status: step_status(&step["status"]) };
    AgentEvent::Plan(steps.list().iter().map(step).collect())
}

pub(crate) fn step_status(status: &Value) -> StepStatus {
    match status.text() {
        "completed" => StepStatus::Completed,
        "in_progress" | "inProgress" => StepStatus::InProgress,
        _ => StepStatus::Pending,
    }
}

pub(crate) fn question(asked: &Value) -> Question {
    let option = |option: &Value| QuestionOption {
        label: option["label"].text().to_owned(),
        description: option["description"].some_text(),
    };
    Question {
        text: asked["question"].text().to_owned(),
        header: asked["header"].some_text(),
        multiple: asked["multiSelect"] == true,
        options: asked["options"].list().iter().map(option).collect(),
    }
}

pub(crate) fn slash_commands(commands: &Value) -> Vec<SlashCommand> {
    let command = |command: &Value| SlashCommand {
        name: command["name"].text().to_owned(),
        description: command["description"].text().to_owned(),
    };
    commands.list().iter().map(command).collect()
}

/// The agent will try again by itself after this failure.
pub(crate) fn retrying(failure: &Failure) -> AgentEvent {
    let cause = failure.message.lines().next().unwrap_or_default();
    let (reason, until) = match failure.kind {
        FailureKind::RateLimited { resets_at } => ("Rate limited. Retrying.".to_owned(), resets_at),
        _ => (format!("Retrying: {}", &cause[..cause.floor_char_boundary(CAUSE_LIMIT)]), None),
    };
    AgentEvent::Delayed { reason, until }
}
