//! The handshake, and the settings with which each turn starts.

use std::collections::HashMap;
use std::time::Duration;

use coppice_api::agents::{Model, SlashCommand};
use coppice_api::sessions::PermissionMode;
use serde_json::{Value, json};

use super::{Codex, Purpose, sandbox};
use crate::json::Lenient;
use crate::{AgentEvent, Failure, mcp, repository};

/// A process that is being stopped keeps its thread for up to two seconds.
const LOCKED_TRIES: u32 = 12;
const LOCKED_PAUSE: Duration = Duration::from_millis(250);

/// Commands of Codex's own terminal, which the app-server has as methods.
const COMMANDS: [(&str, &str); 2] = [
    ("compact", "Summarise the conversation to free up context"),
    ("review", "Review the uncommitted changes, or what you name"),
];

#[derive(Default)]
pub(super) struct Thread {
    pub id: String,
    /// The path of each, by name.
    pub skills: HashMap<String, Value>,
    /// The parameters of `thread/start` and `thread/resume`.
    opening: Value,
    workspace_policy: Value,
    model: Value,
    effort: Value,
    locked_tries: u32,
}

impl Codex {
    pub(super) fn initialized(&mut self) {
        self.rpc.notify("initialized", json!({}));
        self.rpc.request(Purpose::Account, "account/read", json!({}));
    }

    pub(super) fn account_read(&mut self, answer: &Value) {
        if answer["requiresOpenaiAuth"] == true && answer["account"].is_null() {
            return self.rpc.out.emit(AgentEvent::Exited(Failure::signed_out(&self.launch.definition)));
        }
        self.rpc.request(Purpose::Config, "config/read", json!({ "cwd": self.launch.cwd.to_string_lossy() }));
        self.rpc.request(Purpose::Models, "model/list", json!({}));
        self.rpc.request(Purpose::Skills, "skills/list", json!({}));
    }

    pub(super) fn config_read(&mut self, config: &Value) {
        let cwd = &self.launch.cwd;
        self.thread.workspace_policy =
            sandbox::workspace_policy(&config["sandbox_workspace_write"], cwd, self.temporary_folder.as_deref());
        // Codex reads none from a project that is marked as not trusted.
        let unread =
            (!self.launch.trusted).then(|| repository::instructions(cwd, &["AGENTS.override.md", "AGENTS.md"]));
        let instructions = unread.flatten().map(|text| format!("{}\n{text}", config["developer_instructions"].text()));
        let summary = config["model_reasoning_summary"].as_str().unwrap_or("auto");
        let server = json!({
            "command": self.launch.mcp.program(),
            "args": self.launch.mcp.args,
            "env": self.launch.mcp.env_object(),
            "enabled": true,
            "default_tools_approval_mode": "approve",
            "tool_timeout_sec": mcp::CALL_LIMIT.as_secs(),
        });
        // With a `cwd` and a sandbox that writes, Codex would mark the repository as trusted in the user's settings.
        self.thread.opening = json!({
            "model": self.launch.model,
            "sandbox": "read-only",
            "approvalPolicy": "on-request",
            // By default these include the user's own writable folders, whatever a turn's sandbox says.
            "runtimeWorkspaceRoots": [cwd.to_string_lossy()],
            "approvalsReviewer": "user",
            "developerInstructions": instructions,
            "config": {
                "tools.update_plan.enabled": true,
                "model_reasoning_summary": summary,
                format!("mcp_servers.{}", mcp::NAME): server,
            },
        });
        self.open_thread();
    }

    pub(super) fn open_thread(&mut self) {
        let mut params = self.thread.opening.clone();
        match &self.launch.resume {
            Some(id) => {
                self.thread.id.clone_from(id);
                params["threadId"] = json!(id);
                params["excludeTurns"] = json!(true);
                params["cwd"] = json!(self.launch.cwd.to_string_lossy());
                if let Some(mark) = &self.launch.cut {
                    params["lastTurnId"] = json!(mark);
                }
                let method = if self.launch.cut.is_some() { "thread/fork" } else { "thread/resume" };
                self.rpc.request(Purpose::Open { resumed: true }, method, params);
            }
            None => self.rpc.request(Purpose::Open { resumed: false }, "thread/start", params),
        }
    }

    pub(super) fn opened(&mut self, resumed: bool, result: Result<&Value, Failure>) {
        match result {
            Ok(answer) => {
                self.thread.id = answer["thread"]["id"].text().to_owned();
                self.thread.model = answer["model"].clone();
                self.thread.effort = answer["reasoningEffort"].clone();
                if self.launch.model.is_none() {
                    self.options.default_model = answer["model"].some_text();
                }
                self.rpc.out.emit(AgentEvent::Options(self.options.clone()));
                self.rpc.out.emit(AgentEvent::Ready { conversation: self.thread.id.clone(), resumed });
            }
            Err(failure) if failure.message.contains("active writer") => self.wait_for_other_process(),
            Err(_) if resumed => {
                self.launch.resume = None;
                self.open_thread();
            }
            Err(failure) => self.rpc.out.emit(AgentEvent::Exited(failure)),
        }
    }

    fn wait_for_other_process(&mut self) {
        self.thread.locked_tries += 1;
        if self.thread.locked_tries < LOCKED_TRIES {
            self.rpc.out.wake_in = Some(LOCKED_PAUSE);
        } else {
            let message = "Another Codex has this conversation open. Close it there, then send the message again.";
            self.rpc.out.emit(AgentEvent::Exited(Failure::other(message)));
        }
    }

    pub(super) fn models_listed(&mut self, models: &Value) {
        let model = |it: &Value| Model { id: it["model"].text().into(), name: it["displayName"].text().into() };
        self.options.models = models.list().iter().map(model).collect();
        self.options_changed();
    }

    pub(super) fn skills_listed(&mut self, skills: &Value) {
        let skills = skills.list().iter().filter(|skill| skill["enabled"] == true);
        self.thread.skills = skills.clone().map(|skill| (skill["name"].text().into(), skill["path"].clone())).collect();
        let commands = COMMANDS.into_iter().chain(skills.map(|it| (it["name"].text(), it["description"].text())));
        self.options.commands =
            commands.map(|(name, about)| SlashCommand { name: name.into(), description: about.into() }).collect();
        self.options_changed();
    }

    fn options_changed(&mut self) {
        if !self.thread.model.is_null() {
            self.rpc.out.emit(AgentEvent::Options(self.options.clone()));
        }
    }

    /// Even `full` keeps the sandbox: Codex asks to leave it, and the engine answers.
    pub(super) fn turn_settings(&self) -> Value {
        let mode = self.launch.permission_mode;
        let planning = mode == PermissionMode::Plan;
        let model = self.launch.model.as_deref().unwrap_or(self.thread.model.text());
        // Another model may not have that level.
        let effort = (self.thread.model == model).then_some(&self.thread.effort);
        json!({
            "threadId": self.thread.id,
            "approvalPolicy": if mode == PermissionMode::Ask { "untrusted" } else { "on-request" },
            "sandboxPolicy": if planning { json!({ "type": "readOnly" }) } else { self.thread.workspace_policy.clone() },
            "collaborationMode": {
                "mode": if planning { "plan" } else { "default" },
                "settings": { "model": model, "reasoning_effort": effort },
            },
        })
    }
}
