//! Codex's app-server protocol.

mod asks;
mod items;
mod sandbox;
mod thread;
mod turn;

use std::collections::{HashMap, HashSet};

use coppice_api::RunId;
use coppice_api::agents::AgentOptions;
use coppice_api::notices::Variant;
use serde_json::{Value, json};

use self::asks::Ask;
use self::items::Items;
use self::thread::Thread;
use self::turn::{Meter, Turn};
use crate::driver::{Driver, Invocation, Outbox};
use crate::json::Lenient;
use crate::rpc::{Incoming, Rpc, client_info};
use crate::shapes::{plan, retrying};
use crate::{AgentEvent, Command, Failure, FailureKind, Launch};

/// Notifications that tell the user nothing new.
const CHATTER: &str = "thread/started thread/status/changed thread/readState/changed thread/closed thread/compacted \
    thread/name/updated thread/section/changed thread/attachment/updated thread/goal/updated thread/goal/cleared \
    thread/prediction/updated thread/queue/changed thread/project/updated thread/settings/updated \
    thread/environment/connected thread/environment/disconnected project/changed turn/diff/updated \
    turn/moderationMetadata hook/started hook/completed item/plan/delta item/commandExecution/terminalInteraction \
    item/fileChange/outputDelta item/fileChange/patchUpdated item/mcpToolCall/progress account/updated \
    account/gatewayOAuth/changed app/list/updated remoteControl/status/changed model/verification \
    model/safetyBuffering/updated modelProvider/authRecoveryStarted modelProvider/authRecoveryCompleted \
    mcpServer/startupStatus/updated item/reasoning/summaryPartAdded deprecationNotice error";

pub(crate) struct Codex {
    rpc: Rpc<Purpose>,
    launch: Launch,
    temporary_folder: Option<String>,
    thread: Thread,
    options: AgentOptions,
    /// The message that Codex has not begun on.
    unstarted: Option<RunId>,
    turn: Option<Turn>,
    interrupting: bool,
    items: Items,
    meter: Meter,
    /// The open requests, by their id as JSON.
    asks: HashMap<String, Ask>,
    busy_subagents: HashSet<String>,
    in_background: bool,
    /// Codex repeats its warnings with every turn.
    warned: HashSet<String>,
}

enum Purpose {
    Initialize,
    Account,
    Config,
    Models,
    Skills,
    Open { resumed: bool },
    Begin,
    Steer(RunId),
    Unheeded,
}

impl Codex {
    pub async fn new(launch: &Launch) -> Self {
        Self {
            rpc: Rpc::new(),
            launch: launch.clone(),
            temporary_folder: launch.variable("TMPDIR").await,
            thread: Thread::default(),
            options: AgentOptions { can_steer: true, takes_images: true, ..AgentOptions::default() },
            unstarted: None,
            turn: None,
            interrupting: false,
            items: Items::new(launch.cwd.clone()),
            meter: Meter::default(),
            asks: HashMap::new(),
            busy_subagents: HashSet::new(),
            in_background: false,
            warned: HashSet::new(),
        }
    }

    fn answered(&mut self, purpose: Purpose, result: Result<&Value, Failure>) {
        match (purpose, result) {
            (Purpose::Open { resumed }, result) => self.opened(resumed, result),
            (Purpose::Begin, result) => self.begin_answered(result),
            (Purpose::Steer(id), result) => self.steer_answered(id, result),
            (Purpose::Account, result) => self.account_read(result.unwrap_or(&Value::Null)),
            (Purpose::Initialize | Purpose::Config, Err(failure)) => self.rpc.out.emit(AgentEvent::Exited(failure)),
            (Purpose::Initialize, Ok(_)) => self.initialized(),
            (Purpose::Config, Ok(answer)) => self.config_read(&answer["config"]),
            (Purpose::Models, Ok(answer)) => self.models_listed(&answer["data"]),
            (Purpose::Skills, Ok(answer)) => self.skills_listed(&answer["data"][0]["skills"]),
            (Purpose::Models | Purpose::Skills | Purpose::Unheeded, _) => {}
        }
    }

    fn notified(&mut self, method: &str, params: &Value, message: &Value) {
        let subagent = params["threadId"].some_text().filter(|id| *id != self.thread.id);
        let out = &mut self.rpc.out;
        match (method, subagent) {
            ("serverRequest/resolved", _) => self.ask_withdrawn(&params["requestId"].to_string()),
            ("item/started" | "item/completed", _) if items::is_tool(&params["item"]) => {
                out.emit(self.items.tool_changed(&params["item"], method == "item/completed", self.interrupting));
            }
            ("item/commandExecution/outputDelta", _) => {
                let (id, delta) = (params["itemId"].text().to_owned(), params["delta"].text().to_owned());
                out.emit(AgentEvent::ToolOutput { id, delta });
            }
            ("warning" | "guardianWarning", _) => self.warn(params["message"].text()),
            ("turn/started", Some(id)) => drop(self.busy_subagents.insert(id)),
            ("turn/completed", Some(id)) => drop(self.busy_subagents.remove(&id)),
            // A subagent's words reach the user in its tool's result.
            (_, Some(_)) => {}
            ("turn/started", _) => self.began(params["turn"]["id"].text()),
            ("turn/completed", _) => self.completed(&params["turn"]),
            ("turn/plan/updated", _) => out.emit(plan(&params["plan"], "step")),
            ("item/agentMessage/delta" | "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta", _) => {
                out.emit(self.items.streamed(method, params));
            }
            ("item/started", _) => {}
            ("item/completed", _) => self.items.completed(&params["item"], out),
            ("thread/tokenUsage/updated", _) => out.emit(self.meter.read(&params["tokenUsage"], self.turn.is_some())),
            ("account/rateLimits/updated", _) => self.meter.limits_changed(&params["rateLimits"]),
            ("error", _) if params["willRetry"] == true => {
                let event = retrying(&self.failure(&params["error"]));
                self.rpc.out.emit(event);
            }
            ("skills/changed", _) => self.rpc.request(Purpose::Skills, "skills/list", json!({})),
            ("mcpServer/startupStatus/updated", _) if params["status"] == "failed" => self.warn(params["error"].text()),
            ("model/rerouted", _) => self.warn(&format!("{} answered instead.", params["toModel"].text())),
            // Its advice is to trust the project in Codex's own settings, which would not help.
            ("configWarning", _) if params["summary"].text().starts_with("Project-local config") => {}
            ("configWarning", _) => self.warn(params["summary"].text()),
            _ => out.unknown_unless(CHATTER, method, message),
        }
    }

    fn warn(&mut self, text: &str) {
        if self.warned.insert(text.to_owned()) {
            self.rpc.out.notice(Variant::Warning, &self.launch.definition.name, text);
        }
    }

    fn report_background(&mut self) {
        let busy = self.turn.is_none() && (self.items.any_command_runs() || !self.busy_subagents.is_empty());
        if std::mem::replace(&mut self.in_background, busy) != busy {
            self.rpc.out.emit(AgentEvent::Background(busy));
        }
    }

    /// Of a turn, or of a request.
    fn failure(&self, error: &Value) -> Failure {
        let info = &error["codexErrorInfo"];
        let status = info.as_object().and_then(|info| info.values().next()?["httpStatusCode"].as_u64());
        let parts = [&error["message"], &error["additionalDetails"]].map(Lenient::some_text);
        let mut failure = Failure::from_text(&parts.into_iter().flatten().collect::<Vec<_>>().join(": "));
        match (info.text(), status, failure.kind) {
            (_, _, FailureKind::RateLimited { resets_at: Some(_) }) => {}
            ("unauthorized", ..) | (_, Some(401), _) => failure.kind = FailureKind::SignedOut,
            ("usageLimitExceeded" | "rateLimitExceeded", ..) | (_, Some(429), _) => {
                failure.kind = FailureKind::RateLimited { resets_at: self.meter.limit_resets_at };
            }
            _ => {}
        }
        failure
    }
}

impl Driver for Codex {
    fn open(&mut self) -> Result<Invocation, Failure> {
        let params = json!({ "clientInfo": client_info(), "capabilities": { "experimentalApi": true } });
        self.rpc.request(Purpose::Initialize, "initialize", params);
        let mut invocation = Invocation::default();
        invocation.args(["app-server"]);
        invocation.option("--config", sandbox::trust_setting(&self.launch));
        Ok(invocation)
    }

    fn receive(&mut self, message: &Value) {
        match self.rpc.sort(message) {
            Incoming::Response(purpose, result) => self.answered(purpose, result.map_err(|error| self.failure(error))),
            Incoming::Request { id, method, params } => self.asked(id, method, params),
            Incoming::Notification { method, params } => self.notified(method, params, message),
            Incoming::Stray => self.rpc.out.unknown(message),
        }
        self.report_background();
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Send(message) => self.send(message),
            Command::Steer(message) => self.steer(message),
            Command::Interrupt => self.interrupt(),
            Command::Answer { request, answer } => self.answer(&request, answer),
            // Every turn starts with all its settings.
            Command::SetModel(model) => self.launch.model = Some(model),
            Command::SetPermissionMode(mode) => self.launch.permission_mode = mode,
        }
    }

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.rpc.out
    }

    fn wake(&mut self) {
        self.open_thread();
    }
}
