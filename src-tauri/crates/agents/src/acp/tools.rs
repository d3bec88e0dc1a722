//! A tool call, which the agent describes a few fields at a time.

use std::collections::BTreeSet;
use std::path::Path;

use coppice_api::approvals::ApprovalRequest;
use coppice_api::transcript::{ToolCall, ToolKind, ToolStatus};
use serde_json::Value;

use super::opencode;
use crate::json::Lenient;
use crate::shapes::{content_text, plan};
use crate::{AgentEvent, diff, mcp, repository};

/// Gemini names the file that holds its plan, and sends no text.
const GEMINI_PLAN_TITLE: &str = "Requesting plan approval for: ";

#[derive(Default)]
pub(super) struct Tool {
    call: ToolCall,
    /// The first title, which names the tool where later ones describe its work.
    name: Option<String>,
    input: Value,
    paths: BTreeSet<String>,
    switches_mode: bool,
    pub denied: bool,
}

impl Tool {
    pub fn update(&mut self, update: &Value, cwd: &Path, interrupted: bool) -> Option<AgentEvent> {
        if let Some(kind) = update["kind"].as_str() {
            self.call.kind = tool_kind(kind);
            self.switches_mode = kind == "switch_mode";
        }
        if update["rawInput"].pretty().is_some() {
            self.input = update["rawInput"].clone();
        }
        if let Some(title) = self.command().or_else(|| update["title"].some_text()) {
            self.call.title = diff::shown_path(cwd, &title);
            self.name.get_or_insert(title);
        }
        // The title that Gemini gives such a call is made of its arguments, so no allow rule may rest on it.
        let served = &update["_meta"]["gemini-cli"]["mcp"];
        if let Some(server) = served["server_name"].some_text() {
            self.name = Some(format!("{server}.{}", served["tool_name"].text()));
        }
        let own = coppice_tool(self.name.as_deref().unwrap_or_default(), update["toolCallId"].text());
        if let Some(tool) = own.filter(|_| self.call.kind == ToolKind::Other && served.is_null()) {
            self.call.title = mcp::title(tool);
        } else if self.call.title.is_empty() {
            self.call.title = "Tool call".to_owned();
        }
        self.call.input = self.input.pretty().filter(|_| !matches!(self.call.kind, ToolKind::Execute | ToolKind::Edit));
        self.call.status = match update["status"].text() {
            "completed" | "failed" if interrupted || self.denied => ToolStatus::Cancelled,
            "completed" => ToolStatus::Completed,
            "failed" => ToolStatus::Failed,
            _ => self.call.status,
        };
        let raw = &update["rawOutput"];
        if let Some(code) = raw["exitCode"].as_i64().or(raw["metadata"]["exit"].as_i64()) {
            self.call.exit_code = code.try_into().ok();
        }

        let (diffs, rest): (Vec<_>, Vec<_>) = update["content"].list().iter().partition(|part| part["type"] == "diff");
        let places = update["locations"].list().iter().chain(diffs.iter().copied());
        self.paths.extend(places.filter_map(|place| place["path"].some_text()));
        // opencode names the place to which a patch moves a file only here.
        self.paths.extend(self.input["files"].list().iter().filter_map(|file| file["movePath"].some_text()));
        if !diffs.is_empty() {
            let compare =
                |it: &&Value| diff::between(cwd, it["path"].text(), it["oldText"].text(), it["newText"].text());
            self.call.diffs = diffs.iter().map(compare).collect();
        }
        let output = rest.iter().map(|part| content_text(&part["content"])).reduce(|all, next| all + "\n" + &next);
        if self.name.as_deref() == Some(opencode::PLAN_TOOL) && self.call.status != ToolStatus::Failed {
            return (self.call.status == ToolStatus::Completed).then(|| plan(&self.input["todos"], "content"));
        }
        Some(AgentEvent::Tool { id: update["toolCallId"].text().to_owned(), call: self.call.clone(), output })
    }

    fn command(&self) -> Option<String> {
        self.input["command"].some_text().filter(|_| self.call.kind == ToolKind::Execute)
    }

    fn proposed_plan(&self) -> Option<String> {
        match self.call.title.strip_prefix(GEMINI_PLAN_TITLE).filter(|_| self.call.kind == ToolKind::Other) {
            Some(file) => repository::read_text(Path::new(file)),
            None => self.input["plan"].some_text().filter(|_| self.switches_mode),
        }
    }

    pub fn request(&self, cwd: &Path) -> ApprovalRequest {
        if let Some(plan) = self.proposed_plan() {
            return ApprovalRequest::Plan { plan };
        }
        match self.call.kind {
            ToolKind::Execute => ApprovalRequest::Command {
                command: self.command().unwrap_or_else(|| self.call.title.clone()),
                reason: self.input["description"].some_text(),
            },
            ToolKind::Edit if !self.paths.is_empty() => ApprovalRequest::Edit {
                paths: self.paths.iter().map(|path| cwd.join(path)).collect(),
                diffs: self.call.diffs.clone(),
            },
            _ => ApprovalRequest::Tool {
                name: self.name.clone().unwrap_or_default(),
                detail: self.input.pretty().unwrap_or_else(|| self.call.title.clone()),
            },
        }
    }
}

/// By opencode's name for it, or Gemini's id. It is only for show, since another server could be named to match.
fn coppice_tool<'a>(name: &'a str, id: &'a str) -> Option<&'a str> {
    name.strip_prefix("coppice_").or_else(|| id.strip_prefix("mcp_coppice_")?.split("__").next())
}

fn tool_kind(kind: &str) -> ToolKind {
    match kind {
        "read" => ToolKind::Read,
        "edit" | "delete" | "move" => ToolKind::Edit,
        "execute" => ToolKind::Execute,
        "search" => ToolKind::Search,
        "fetch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}
