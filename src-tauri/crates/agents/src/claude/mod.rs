//! Claude Code's stream-json protocol.

mod asks;
mod tools;
mod turn;

use std::collections::HashMap;
use std::path::PathBuf;

use coppice_api::agents::{AgentOptions, Model};
use coppice_api::notices::Variant;
use coppice_api::sessions::PermissionMode;
use serde_json::{Value, json};
use uuid::Uuid;

use self::tools::Tools;
use self::turn::Turn;
use crate::driver::{Driver, Invocation, Outbox};
use crate::json::Lenient;
use crate::shapes::slash_commands;
use crate::{AgentEvent, Command, Failure, FailureKind, Launch, mcp, repository};

const STREAMING: &str = "-p --input-format stream-json --output-format stream-json --verbose \
    --include-partial-messages --permission-prompt-tool stdio --thinking-display summarized";

/// Types and system subtypes that tell the user nothing new.
const CHATTER: &str = "keep_alive tool_progress tool_use_summary auth_status prompt_suggestion conversation_reset \
    active_goal thinking_tokens hook_started hook_progress hook_response task_started task_updated task_progress \
    task_notification session_state_changed control_request_progress plugin_install files_persisted memory_recall \
    elicitation_complete permission_denied notification worker_shutting_down";

const COMMAND_TOOLS: [&str; 3] = ["Bash", "PowerShell", "Monitor"];

pub(crate) struct Claude {
    out: Outbox,
    launch: Launch,
    session: String,
    ready: bool,
    /// The model has answered since the process began.
    has_spent: bool,
    options: AgentOptions,
    /// Messages that Claude has not begun on, each with the id that Claude knows it by.
    unstarted: Vec<(String, coppice_api::RunId)>,
    turn: Option<Turn>,
    tools: Tools,
    /// The open `can_use_tool` requests.
    asks: HashMap<String, Value>,
}

impl Claude {
    pub fn new(launch: &Launch) -> Self {
        Self {
            out: Outbox::default(),
            launch: launch.clone(),
            session: String::new(),
            ready: false,
            has_spent: false,
            options: AgentOptions { can_steer: true, takes_images: true, ..AgentOptions::default() },
            unstarted: Vec::new(),
            turn: None,
            tools: Tools::new(launch.cwd.clone()),
            asks: HashMap::new(),
        }
    }

    /// The id starts with the subtype, so the response says what it answers.
    fn control(&mut self, request: Value) {
        let id = format!("{} {}", request["subtype"].text(), Uuid::new_v4());
        self.out.write(json!({ "type": "control_request", "request_id": id, "request": request }));
    }

    fn control_answered(&mut self, response: &Value) {
        let subtype = response["request_id"].text().split(' ').next().unwrap_or_default();
        match (subtype, response["error"].some_text()) {
            ("initialize", None) => self.initialized(&response["response"]),
            ("initialize", Some(error)) => self.out.emit(AgentEvent::Exited(Failure::from_text(&error))),
            ("get_settings", _) => self.settings_read(&response["response"]["effective"]),
            ("get_usage", None) if !self.has_spent => {
                let cost = response["response"]["session"]["total_cost_usd"].as_f64();
                self.out.events.extend(cost.map(AgentEvent::CostSoFar));
            }
            ("set_model", Some(error)) => self.out.notice(Variant::Warning, "Model not changed", error),
            ("set_permission_mode", Some(error)) => self.out.notice(Variant::Warning, "Mode not changed", error),
            _ => {}
        }
    }

    fn initialized(&mut self, answer: &Value) {
        let account = &answer["account"];
        if account["apiProvider"] == "firstParty"
            && account["tokenSource"] == "none"
            && account["apiKeySource"].is_null()
        {
            return self.out.emit(AgentEvent::Exited(Failure::signed_out(&self.launch.definition)));
        }
        let model =
            |model: &Value| Model { id: model["value"].text().into(), name: model["displayName"].text().into() };
        self.options.models = answer["models"].list().iter().map(model).collect();
        self.options.default_model = self.options.models.first().map(|model| model.id.clone());
        self.commands_changed(&answer["commands"]);
        self.control(json!({ "subtype": "get_settings" }));
    }

    /// A command that Claude's own settings allow is asked for all the same, since the engine holds the rules.
    fn settings_read(&mut self, settings: &Value) {
        let rules = settings["permissions"]["allow"].list().iter().map(Lenient::text);
        let commands = rules.filter(|rule| COMMAND_TOOLS.iter().any(|tool| rule.starts_with(tool)));
        self.control(json!({ "subtype": "apply_flag_settings", "settings": { "permissions": permissions(commands) } }));
        if self.launch.resume.is_some() {
            self.control(json!({ "subtype": "get_usage" }));
        }
        self.ready = true;
        self.out.emit(AgentEvent::Ready { conversation: self.session.clone(), resumed: self.launch.resume.is_some() });
    }

    fn commands_changed(&mut self, commands: &Value) {
        self.options.commands = slash_commands(commands);
        self.options.commands.retain(|command| !command.name.starts_with('_'));
        self.out.emit(AgentEvent::Options(self.options.clone()));
    }

    /// Without the project's settings Claude reads only the CLAUDE.md of an added folder, and not AGENTS.md.
    /// No folder above `cwd` is added, since Claude's sandbox could then write there.
    fn unread_instructions(&self) -> Option<String> {
        let Launch { cwd, trusted, .. } = &self.launch;
        let names = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"];
        let is_read = |file: &PathBuf| file.starts_with(cwd) && file.ends_with("CLAUDE.md");
        let unread = !trusted && !repository::instruction_files(cwd, &names).iter().all(is_read);
        unread.then(|| repository::instructions(cwd, &names)).flatten()
    }

    fn set_mode(&mut self, mode: PermissionMode) {
        self.control(json!({ "subtype": "set_permission_mode", "mode": mode_name(mode) }));
    }

    fn system(&mut self, message: &Value) {
        let content = message["content"].text();
        match message["subtype"].text() {
            "init" => {
                // `/clear` changes it.
                if let Some(session) = message["session_id"].some_text().filter(|session| *session != self.session) {
                    self.session.clone_from(&session);
                    self.out.emit(AgentEvent::Conversation(session));
                }
                self.began();
            }
            // Leaving plan mode may land in a mode of the user's settings, which asks less.
            "status" if matches!(message["permissionMode"].text(), "" | "default" | "manual" | "plan") => {}
            "status" => self.set_mode(PermissionMode::Ask),
            "api_retry" => self.retrying(message),
            "background_tasks_changed" => {
                let busy = message["tasks"].list().iter().any(|task| task["ambient"] != true);
                self.out.emit(AgentEvent::Background(busy));
            }
            "commands_changed" => self.commands_changed(&message["commands"]),
            "compact_boundary" => self.out.compacted(),
            "local_command_output" => {
                self.out.emit(AgentEvent::Text { block: message["uuid"].text().into(), delta: content.into() });
            }
            "informational" if message["level"] != "warning" => {}
            "informational" | "model_refusal_fallback" | "model_refusal_no_fallback" => {
                self.out.notice(Variant::Warning, &self.launch.definition.name, content);
            }
            subtype => self.out.unknown_unless(CHATTER, subtype, message),
        }
    }
}

impl Driver for Claude {
    fn open(&mut self) -> Result<Invocation, Failure> {
        let instructions = self.unread_instructions();
        self.control(match &instructions {
            Some(text) => json!({ "subtype": "initialize", "appendSystemPrompt": text }),
            None => json!({ "subtype": "initialize" }),
        });
        let whole = self.launch.resume.clone().filter(|_| self.launch.cut.is_none());
        self.session = whole.clone().unwrap_or_else(|| Uuid::new_v4().to_string());
        let mut invocation = Invocation::default();
        invocation.args(STREAMING.split(' '));
        invocation.option(if whole.is_some() { "--resume" } else { "--session-id" }, &self.session);
        if let Some((original, mark)) = self.launch.resume.as_ref().zip(self.launch.cut.as_ref()) {
            invocation.option("--resume", original);
            invocation.option("--resume-session-at", mark);
            invocation.args(["--fork-session"]);
        }
        invocation.option("--permission-mode", mode_name(self.launch.permission_mode));
        if let Some(model) = &self.launch.model {
            invocation.option("--model", model);
        }
        invocation.option("--settings", json!({ "permissions": permissions([]), "useAutoModeDuringPlan": false }));
        // The server inherits Claude's variables. It outranks one of the same name in any settings.
        let server = &self.launch.mcp;
        let timeout = mcp::CALL_LIMIT.as_secs() * 1000;
        let entry = json!({ "command": server.program(), "args": server.args, "alwaysLoad": true, "timeout": timeout });
        invocation.option("--mcp-config", json!({ "mcpServers": { mcp::NAME: entry } }));
        invocation.env.extend(server.env.clone());
        invocation.env("CLAUDE_CODE_ENABLE_TODO_TOOLS", 1);
        if !self.launch.trusted {
            invocation.option("--setting-sources", "user");
            if instructions.is_some() {
                // A resumed conversation would keep the text that it began with.
                invocation.option("--system-prompt-snapshot", "off");
            } else {
                invocation.env("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", 1);
                invocation.option("--add-dir", self.launch.cwd.display());
            }
        }
        Ok(invocation)
    }

    fn receive(&mut self, message: &Value) {
        match message["type"].text() {
            "control_response" => self.control_answered(&message["response"]),
            "control_request" => self.asked(message["request_id"].text(), &message["request"]),
            "control_cancel_request" => self.ask_withdrawn(message["request_id"].text()),
            "command_lifecycle" => self.message_moved(message["command_uuid"].text(), message["state"].text()),
            "system" => self.system(message),
            "stream_event" => self.streamed(message),
            "assistant" => self.said(message),
            "user" => self.tools.finished(message, &mut self.out),
            "rate_limit_event" => self.limit_changed(&message["rate_limit_info"]),
            "result" => self.ended(message),
            kind => self.out.unknown_unless(CHATTER, kind, message),
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Steer(message) if self.turn.is_none() => {
                self.out.emit(AgentEvent::Rejected(message.id, Failure::turn_is_over()));
            }
            Command::Send(message) | Command::Steer(message) => self.send(message),
            Command::Interrupt => self.interrupt(),
            Command::Answer { request, answer } => self.answer(&request, answer),
            Command::SetModel(model) => self.control(json!({ "subtype": "set_model", "model": model })),
            Command::SetPermissionMode(mode) => self.set_mode(mode),
        }
    }

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.out
    }

    fn is_tentative(&self) -> bool {
        !self.ready && self.launch.resume.is_some()
    }

    fn starts_over(&mut self, stderr: &str) -> bool {
        let forgotten = self.is_tentative() && (self.launch.cut.is_some() || stderr.contains("No conversation found"));
        if forgotten {
            self.launch.resume = None;
        }
        forgotten
    }
}

/// An ask rule outranks the allow rules of every settings file. The session already has its worktree.
fn permissions<'a>(also_ask: impl IntoIterator<Item = &'a str>) -> Value {
    let ask: Vec<_> = also_ask.into_iter().chain(["Edit(./**)"]).collect();
    json!({ "ask": ask, "deny": ["EnterWorktree", "ExitWorktree"] })
}

fn mode_name(mode: PermissionMode) -> &'static str {
    if mode == PermissionMode::Plan { "plan" } else { "default" }
}

fn failure_kind(error: &str, resets_at: Option<coppice_api::Millis>) -> FailureKind {
    match error {
        "authentication_failed" => FailureKind::SignedOut,
        "rate_limit" => FailureKind::RateLimited { resets_at },
        _ => FailureKind::Other,
    }
}
