//! A driver turns an agent's messages into events and commands into messages. It does no input or output itself.

use std::time::Duration;

use coppice_api::notices::Variant;
use serde_json::Value;

use crate::{AgentEvent, Command, Ending, Failure};

pub(crate) trait Driver: Send {
    /// Queues the handshake, and says how to start the process.
    fn open(&mut self) -> Result<Invocation, Failure>;
    fn receive(&mut self, message: &Value);
    fn obey(&mut self, command: Command);
    fn outbox(&mut self) -> &mut Outbox;

    /// A line of the agent's error output.
    fn overhear(&mut self, _line: &str) {}

    /// The time that the outbox asked for has passed.
    fn wake(&mut self) {}

    /// Whether this process may yet turn out not to know the conversation, and have to be replaced.
    fn is_tentative(&self) -> bool {
        false
    }

    /// Whether to `open` again, now that the process has exited with these last words.
    fn starts_over(&mut self, _stderr: &str) -> bool {
        false
    }
}

/// What a driver adds to the definition's command and variables.
#[derive(Default)]
pub(crate) struct Invocation {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
}

impl Invocation {
    pub fn args<'a>(&mut self, args: impl IntoIterator<Item = &'a str>) {
        self.args.extend(args.into_iter().map(str::to_owned));
    }

    /// As one word, so that a value that starts with a dash is not read as an option.
    pub fn option(&mut self, name: &str, value: impl std::fmt::Display) {
        self.args.push(format!("{name}={value}"));
    }

    pub fn env(&mut self, name: &str, value: impl ToString) {
        self.env.push((name.to_owned(), value.to_string()));
    }
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub messages: Vec<Value>,
    pub events: Vec<AgentEvent>,
    pub wake_in: Option<Duration>,
}

impl Outbox {
    pub fn write(&mut self, message: Value) {
        self.messages.push(message);
    }

    /// `Exited` also ends the process.
    pub fn emit(&mut self, event: AgentEvent) {
        self.events.push(event);
    }

    pub fn notice(&mut self, variant: Variant, title: &str, text: impl Into<String>) {
        self.emit(AgentEvent::Notice { variant, title: title.to_owned(), text: text.into() });
    }

    pub fn end_turn(&mut self, withdrawn: impl Iterator<Item = String>, ending: Result<Ending, Failure>) {
        self.events.extend(withdrawn.map(|request| AgentEvent::AskWithdrawn { request }));
        self.emit(AgentEvent::TurnEnded(ending));
    }

    pub fn compacted(&mut self) {
        self.notice(Variant::Info, "Conversation compacted", "The agent goes on from a summary of what came before.");
    }

    /// `known` has the kinds that need no showing, with spaces between them.
    pub fn unknown_unless(&mut self, known: &str, kind: &str, message: &Value) {
        if !known.split_whitespace().any(|known| known == kind) {
            self.unknown(message);
        }
    }

    pub fn unknown(&mut self, message: &Value) {
        self.emit(AgentEvent::Unknown(message.to_string()));
    }
}
