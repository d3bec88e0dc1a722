//! A driver turns an agent's messages into events and commands into messages. It does no input or output itself.

use coppice_api::notices::Variant;
use serde_json::Value;

use crate::{AgentEvent, Command};

pub(crate) trait Driver: Send {
    /// Queues the handshake, and says how to start the process.
    fn open(&mut self) -> Invocation;
    fn receive(&mut self, message: &Value);
    fn obey(&mut self, command: Command);
    fn outbox(&mut self) -> &mut Outbox;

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
    pub fn env(&mut self, name: &str, value: impl ToString) {
        self.env.push((name.to_owned(), value.to_string()));
    }
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub messages: Vec<Value>,
    pub events: Vec<AgentEvent>,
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

    pub fn unknown(&mut self, message: &Value) {
        self.emit(AgentEvent::Unknown(message.to_string()));
    }
}
