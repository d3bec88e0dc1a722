//! Claude's tool calls, and the plan that its task tools keep.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use coppice_api::transcript::{FileDiff, PlanStep, ToolCall, ToolKind, ToolStatus};
use serde_json::Value;

use crate::driver::Outbox;
use crate::json::Lenient;
use crate::shapes::{content_text, plan, step_status};
use crate::{AgentEvent, diff, mcp, repository};

/// These are shown as a plan or a question, and not as calls.
const UNSHOWN: [&str; 8] =
    ["TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "AskUserQuestion", "ExitPlanMode", "ToolSearch"];

pub(super) struct Tools {
    cwd: PathBuf,
    running: HashMap<String, Running>,
    tasks: Vec<(String, PlanStep)>,
}

struct Running {
    name: String,
    input: Value,
    call: ToolCall,
    denied: bool,
}

impl Tools {
    pub fn new(cwd: PathBuf) -> Self {
        Self { cwd, running: HashMap::new(), tasks: Vec::new() }
    }

    pub fn started(&mut self, block: &Value, out: &mut Outbox) {
        let (id, name, input) = (block["id"].text(), block["name"].text(), &block["input"]);
        let (kind, title) = match name {
            "Bash" | "PowerShell" => (ToolKind::Execute, input["command"].some_text()),
            "Read" => (ToolKind::Read, input["file_path"].some_text()),
            "Edit" | "Write" | "NotebookEdit" => (ToolKind::Edit, edited_path(name, input)),
            "Grep" | "Glob" | "WebSearch" => (ToolKind::Search, input.first_text(&["pattern", "query"])),
            "WebFetch" => (ToolKind::Fetch, input["url"].some_text()),
            "Agent" | "Task" => (ToolKind::Agent, input["description"].some_text()),
            _ => (ToolKind::Other, coppice_tool(name).map(mcp::title)),
        };
        let call = ToolCall {
            kind,
            title: diff::shown_path(&self.cwd, title.as_deref().unwrap_or(name)),
            input: input.pretty().filter(|_| !matches!(kind, ToolKind::Execute | ToolKind::Read | ToolKind::Edit)),
            ..ToolCall::default()
        };
        if !UNSHOWN.contains(&name) {
            out.emit(AgentEvent::Tool { id: id.to_owned(), call: call.clone(), output: None });
        }
        self.running
            .insert(id.to_owned(), Running { name: name.to_owned(), input: input.clone(), call, denied: false });
    }

    pub fn propose(&mut self, id: &str, diffs: Vec<FileDiff>, out: &mut Outbox) {
        if let Some(tool) = self.running.get_mut(id) {
            tool.call.diffs = diffs;
            out.emit(AgentEvent::Tool { id: id.to_owned(), call: tool.call.clone(), output: None });
        }
    }

    pub fn deny(&mut self, id: &str) {
        if let Some(tool) = self.running.get_mut(id) {
            tool.denied = true;
        }
    }

    pub fn finished(&mut self, message: &Value, out: &mut Outbox) {
        let detail = &message["tool_use_result"];
        for result in message["message"]["content"].list() {
            let Some((id, mut tool)) = self.running.remove_entry(result["tool_use_id"].text()) else { continue };
            let output = content_text(&result["content"]);
            let cut_off = detail == "User rejected tool use" || output.contains("[Request interrupted by user");
            tool.call.status = match result["is_error"] == true {
                true if tool.denied || cut_off => ToolStatus::Cancelled,
                true => ToolStatus::Failed,
                false => ToolStatus::Completed,
            };
            if tool.call.kind == ToolKind::Execute && tool.call.status == ToolStatus::Failed {
                tool.call.exit_code =
                    output.strip_prefix("Exit code ").and_then(|rest| rest.lines().next()?.parse().ok());
            }
            if let Some(path) = edited_path(&tool.name, &tool.input).filter(|_| result["is_error"] != true) {
                match detail["structuredPatch"].list() {
                    [] if tool.call.diffs.is_empty() => {
                        tool.call.diffs = vec![diff::between(&self.cwd, &path, "", tool.input["content"].text())];
                    }
                    [] => {}
                    hunks => tool.call.diffs = vec![diff::from_patch(&self.cwd, &path, &patch(hunks))],
                }
            }
            if !UNSHOWN.contains(&tool.name.as_str()) {
                out.emit(AgentEvent::Tool { id, call: tool.call, output: Some(output) });
            } else if tool.call.status == ToolStatus::Completed {
                out.events.extend(self.plan_after(&tool.name, &tool.input, detail));
            }
        }
    }

    fn plan_after(&mut self, name: &str, input: &Value, detail: &Value) -> Option<AgentEvent> {
        let task = |task: &Value| {
            let step = PlanStep { text: task["subject"].text().to_owned(), status: step_status(&task["status"]) };
            (task["id"].text().to_owned(), step)
        };
        match name {
            "TodoWrite" => return Some(plan(&input["todos"], "content")),
            "TaskCreate" if detail["task"].is_object() => self.tasks.push(task(&detail["task"])),
            "TaskList" if detail["tasks"].is_array() => self.tasks = detail["tasks"].list().iter().map(task).collect(),
            "TaskUpdate" if input["status"] == "deleted" => self.tasks.retain(|(id, _)| input["taskId"] != *id),
            "TaskUpdate" => {
                let (_, step) = self.tasks.iter_mut().find(|(id, _)| input["taskId"] == *id)?;
                step.text = input["subject"].some_text().unwrap_or(step.text.clone());
                step.status = input.get("status").map_or(step.status, step_status);
            }
            _ => return None,
        }
        (!self.tasks.is_empty()).then(|| AgentEvent::Plan(self.tasks.iter().map(|(_, step)| step.clone()).collect()))
    }
}

/// Not one of a server whose name merely starts like Coppice's, such as `coppice_` or `coppice__other`.
pub(super) fn coppice_tool(name: &str) -> Option<&str> {
    let tool = name.strip_prefix("mcp__")?.strip_prefix(mcp::NAME)?.strip_prefix("__")?;
    (!tool.starts_with('_') && !tool.contains("__")).then_some(tool)
}

pub(super) fn edited_path(name: &str, input: &Value) -> Option<String> {
    match name {
        "Edit" | "Write" => input["file_path"].some_text(),
        "NotebookEdit" => input["notebook_path"].some_text(),
        _ => None,
    }
}

/// Against the file as it stands, so that the user sees what would be overwritten.
pub(super) fn proposed_diff(cwd: &Path, path: &str, input: &Value) -> FileDiff {
    let file = repository::read_text(&cwd.join(path)).unwrap_or_default();
    let (old, new) = (input["old_string"].text(), input.first_text(&["new_string", "new_source"]).unwrap_or_default());
    match input["content"].as_str() {
        Some(content) => diff::between(cwd, path, &file, content),
        None if old.is_empty() || !file.contains(old) => diff::between(cwd, path, old, &new),
        None => {
            let count = if input["replace_all"] == true { usize::MAX } else { 1 };
            diff::between(cwd, path, &file, &file.replacen(old, &new, count))
        }
    }
}

fn patch(hunks: &[Value]) -> String {
    let mut patch = String::new();
    for hunk in hunks {
        patch +=
            &format!("@@ -{},{} +{},{} @@\n", hunk["oldStart"], hunk["oldLines"], hunk["newStart"], hunk["newLines"]);
        patch.extend(hunk["lines"].list().iter().flat_map(|line| [line.text(), "\n"]));
    }
    patch
}
