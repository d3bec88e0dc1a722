//! The Agent Client Protocol, which opencode, Gemini CLI and configured agents speak.

mod dialect;
mod opencode;
mod session;
mod tools;
mod turn;

use std::collections::HashMap;

use coppice_api::agents::AgentOptions;
use serde_json::{Value, json};

use self::dialect::Dialect;
use self::session::{Choices, Setting};
use self::turn::Turn;
use crate::driver::{Driver, Invocation, Outbox};
use crate::json::Lenient;
use crate::rpc::{Incoming, Rpc, client_info};
use crate::{Command, Failure, FailureKind, Launch};

const AUTH_REQUIRED: i64 = -32000;

pub(crate) struct Acp {
    rpc: Rpc<Purpose>,
    launch: Launch,
    dialect: Dialect,
    /// The user's own value of the variable by which the driver gives opencode its settings.
    inline_settings: Option<String>,
    /// What the agent does not read from the repository itself, until a prompt has carried it.
    instructions: Option<String>,
    session: String,
    resumed: bool,
    ready: bool,
    options: AgentOptions,
    models: Choices,
    modes: Choices,
    turn: Option<Turn>,
    /// The open permission requests, by their id as JSON.
    asks: HashMap<String, Value>,
}

enum Purpose {
    Initialize,
    Open { resumed: bool },
    Set(Setting),
    Prompt,
}

impl Acp {
    pub async fn new(launch: &Launch) -> Self {
        Self {
            rpc: Rpc::new(),
            launch: launch.clone(),
            dialect: Dialect::of(&launch.definition),
            inline_settings: launch.variable(opencode::INLINE_SETTINGS).await,
            instructions: None,
            session: String::new(),
            resumed: false,
            ready: false,
            options: AgentOptions::default(),
            models: Choices::default(),
            modes: Choices::default(),
            turn: None,
            asks: HashMap::new(),
        }
    }
}

impl Driver for Acp {
    fn open(&mut self) -> Result<Invocation, Failure> {
        let params = json!({ "protocolVersion": 1, "clientCapabilities": {}, "clientInfo": client_info() });
        self.rpc.request(Purpose::Initialize, "initialize", params);
        self.dialect.invocation(&self.launch, self.inline_settings.as_deref())
    }

    fn receive(&mut self, message: &Value) {
        match self.rpc.sort(message) {
            Incoming::Response(purpose, result) => {
                let result = result.map_err(failure);
                match purpose {
                    Purpose::Initialize => self.initialized(result),
                    Purpose::Open { resumed } => self.opened(resumed, result),
                    Purpose::Set(setting) => self.was_set(setting, result),
                    Purpose::Prompt => self.prompt_answered(result),
                }
            }
            Incoming::Request { id, method: "session/request_permission", params } => self.asked(id, params),
            Incoming::Request { id, method, .. } => self.rpc.refuse(id, method),
            Incoming::Notification { method: "session/update", params } => self.updated(&params["update"]),
            // The protocol has clients ignore extensions that they do not know.
            Incoming::Notification { method, .. } if method.starts_with(['_', '$']) => {}
            Incoming::Notification { .. } | Incoming::Stray => self.rpc.out.unknown(message),
        }
    }

    fn overhear(&mut self, line: &str) {
        if let Some(error) = opencode::failed_request(line, &self.session) {
            self.request_failed(error);
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Send(message) => self.begin(message),
            Command::Steer(message) => self.steer(message),
            Command::Interrupt => self.interrupt(),
            Command::Answer { request, answer } => self.answer(&request, &answer),
            Command::SetModel(model) => self.set_model(model),
            Command::SetPermissionMode(mode) => self.set_mode(mode),
        }
    }

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.rpc.out
    }
}

fn failure(error: &Value) -> Failure {
    let data = &error["data"];
    let message = match data.some_text().or_else(|| data.first_text(&["details", "message"])) {
        Some(detail) if !error["message"].text().contains(&detail) => format!("{}: {detail}", error["message"].text()),
        _ => error["message"].some_text().unwrap_or_else(|| error.to_string()),
    };
    let mut failure = Failure::from_text(message.trim_start_matches("Internal error: "));
    match error["code"].as_i64() {
        Some(AUTH_REQUIRED | 401) if failure.kind == FailureKind::Other => failure.kind = FailureKind::SignedOut,
        Some(429) if failure.kind == FailureKind::Other => failure.kind = FailureKind::RateLimited { resets_at: None },
        _ => {}
    }
    failure
}
