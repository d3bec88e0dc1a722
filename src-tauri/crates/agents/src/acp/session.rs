//! Opening a conversation, and choosing its model and mode.

use coppice_api::agents::Model;
use coppice_api::notices::Variant;
use coppice_api::sessions::PermissionMode;
use serde_json::{Value, json};

use super::{Acp, Dialect, Purpose, opencode};
use crate::json::Lenient;
use crate::shapes::slash_commands;
use crate::{AgentEvent, Failure, FailureKind};

#[derive(Clone, Copy)]
pub(super) enum Setting {
    Model,
    Mode,
}

/// The values of one setting.
#[derive(Default)]
pub(super) struct Choices {
    /// Present if the agent lists it among its `configOptions`, and not in a field of its own.
    config_id: Option<String>,
    offered: Vec<Model>,
    initial: Option<String>,
}

impl Choices {
    fn read(session: &Value, category: &str, [field, list, id, current]: [&str; 4]) -> Self {
        let named = |choice: &Value, id| Model { id: choice[id].text().into(), name: choice["name"].text().into() };
        let Some(option) = session["configOptions"].list().iter().find(|option| option["category"] == category) else {
            let offered = session[field][list].list().iter().map(|choice| named(choice, id)).collect();
            return Self { config_id: None, offered, initial: session[field][current].some_text() };
        };
        let groups = option["options"].list().iter();
        let choices = groups.flat_map(|entry| entry.get("options").map_or(std::slice::from_ref(entry), Value::list));
        Self {
            config_id: option["id"].some_text(),
            offered: choices.map(|choice| named(choice, "value")).collect(),
            initial: option["currentValue"].some_text(),
        }
    }

    fn offers(&self, id: &str) -> bool {
        self.offered.iter().any(|choice| choice.id == id)
    }
}

impl Acp {
    pub(super) fn initialized(&mut self, result: Result<&Value, Failure>) {
        let capabilities = match result {
            Ok(result) => &result["agentCapabilities"],
            Err(failure) => return self.rpc.out.emit(AgentEvent::Exited(failure)),
        };
        self.options.takes_images = capabilities["promptCapabilities"]["image"] == true;
        self.options.can_steer = self.dialect == Dialect::Opencode || capabilities["_meta"]["steering"] == true;
        let resumes = capabilities["sessionCapabilities"]["resume"].is_object();
        match self.launch.resume.clone() {
            Some(session) if resumes || capabilities["loadSession"] == true => {
                let mut params = self.surroundings();
                params["sessionId"] = json!(session);
                let method = if resumes { "session/resume" } else { "session/load" };
                self.session = session;
                self.rpc.request(Purpose::Open { resumed: true }, method, params);
            }
            _ => self.open_new(),
        }
    }

    fn surroundings(&self) -> Value {
        json!({ "cwd": self.launch.cwd.to_string_lossy(), "mcpServers": self.dialect.mcp_servers(&self.launch.mcp) })
    }

    fn open_new(&mut self) {
        self.rpc.request(Purpose::Open { resumed: false }, "session/new", self.surroundings());
    }

    pub(super) fn opened(&mut self, resumed: bool, result: Result<&Value, Failure>) {
        let session = match result {
            Ok(session) => session,
            Err(failure) if resumed && failure.kind == FailureKind::Other => return self.open_new(),
            Err(failure) => return self.rpc.out.emit(AgentEvent::Exited(failure)),
        };
        if !resumed {
            self.session = session["sessionId"].text().to_owned();
            self.instructions = self.dialect.unread_instructions(&self.launch);
        }
        self.resumed = resumed;
        self.models = Choices::read(session, "model", ["models", "availableModels", "modelId", "currentModelId"]);
        self.modes = Choices::read(session, "mode", ["modes", "availableModes", "id", "currentModeId"]);
        self.options.models = self.models.offered.clone();
        self.options.default_model = self.models.initial.clone();
        if let Some(model) = self.launch.model.clone() {
            self.set_model(model);
        }
        self.set_mode(self.launch.permission_mode);
        self.go_on_once_set();
    }

    pub(super) fn set_model(&mut self, model: String) {
        self.set(Setting::Model, &model);
    }

    /// Outside plan mode the agent gets its most careful mode, so that its requests reach the engine.
    pub(super) fn set_mode(&mut self, mode: PermissionMode) {
        let planning: &[&str] = if mode == PermissionMode::Plan { &["plan", "read-only"] } else { &[] };
        let known = planning.iter().chain(&["default", "build"]).copied().find(|id| self.modes.offers(id));
        if let Some(id) = known.map(str::to_owned).or(self.modes.initial.clone()) {
            self.set(Setting::Mode, &id);
        }
    }

    fn set(&mut self, setting: Setting, value: &str) {
        let (choices, method, field) = match setting {
            Setting::Model => (&self.models, "session/set_model", "modelId"),
            Setting::Mode => (&self.modes, "session/set_mode", "modeId"),
        };
        let (method, params) = match &choices.config_id {
            Some(id) => {
                ("session/set_config_option", json!({ "sessionId": self.session, "configId": id, "value": value }))
            }
            None => (method, json!({ "sessionId": self.session, field: value })),
        };
        self.rpc.request(Purpose::Set(setting), method, params);
    }

    pub(super) fn was_set(&mut self, setting: Setting, result: Result<&Value, Failure>) {
        match (result, setting) {
            (Ok(_), _) => {}
            (Err(failure), Setting::Model) if !self.ready => {
                let message = format!("The model could not be chosen. Choose another. {failure}");
                return self.rpc.out.emit(AgentEvent::Exited(Failure { message, ..failure }));
            }
            (Err(failure), Setting::Model) => {
                self.rpc.out.notice(Variant::Warning, "Model not changed", failure.message)
            }
            (Err(failure), Setting::Mode) => self.rpc.out.notice(Variant::Warning, "Mode not changed", failure.message),
        }
        self.go_on_once_set();
    }

    /// Agents handle requests side by side, so a prompt sent before a setting is confirmed might run without it.
    pub(super) fn go_on_once_set(&mut self) {
        if self.rpc.awaits(|purpose| matches!(purpose, Purpose::Set(_))) {
            return;
        }
        if !std::mem::replace(&mut self.ready, true) {
            self.rpc.out.emit(AgentEvent::Options(self.options.clone()));
            self.rpc.out.emit(AgentEvent::Ready { conversation: self.session.clone(), resumed: self.resumed });
        }
        self.send_held_prompt();
    }

    pub(super) fn commands_changed(&mut self, commands: &Value) {
        self.options.commands = slash_commands(commands);
        if self.dialect == Dialect::Opencode {
            self.options.commands.retain(|command| command.name != opencode::SUBAGENT_COMMAND);
        }
        if self.ready {
            self.rpc.out.emit(AgentEvent::Options(self.options.clone()));
        }
    }
}
