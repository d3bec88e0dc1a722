//! The items of a turn: messages, reasoning, plans and tool calls.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use coppice_api::approvals::ApprovalRequest;
use coppice_api::transcript::{FileDiff, ToolCall, ToolKind, ToolStatus};
use serde_json::Value;

use crate::driver::Outbox;
use crate::json::Lenient;
use crate::shapes::content_text;
use crate::{AgentEvent, diff, mcp};

/// Items that repeat what the user sent or sees anyway.
const UNSHOWN: &str = "userMessage hookPrompt functionCallOutput subAgentActivity enteredReviewMode exitedReviewMode";
const SYSTEM_FOLDERS: [&str; 4] = ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];

pub(super) struct Items {
    cwd: PathBuf,
    /// The tool calls under way.
    running: HashMap<String, Value>,
    /// The items whose text has come as deltas.
    streamed: HashSet<String>,
    plan: Option<String>,
}

impl Items {
    pub fn new(cwd: PathBuf) -> Self {
        Self { cwd, running: HashMap::new(), streamed: HashSet::new(), plan: None }
    }

    pub fn streamed(&mut self, method: &str, params: &Value) -> AgentEvent {
        let (id, delta) = (params["itemId"].text(), params["delta"].text().to_owned());
        self.streamed.insert(id.to_owned());
        match method {
            "item/agentMessage/delta" => AgentEvent::Text { block: id.to_owned(), delta },
            _ => AgentEvent::Thinking { block: format!("{id} {}", params["summaryIndex"]), delta },
        }
    }

    pub fn completed(&mut self, item: &Value, out: &mut Outbox) {
        let block = item["id"].text().to_owned();
        let streamed = self.streamed.remove(&block);
        match item["type"].text() {
            "agentMessage" => {
                let whole = item["text"].text();
                let questions = item["questions"].list().iter().filter(|asked| !whole.contains(asked["title"].text()));
                let delta = if streamed { "" } else { whole }.to_owned() + &questions.map(markdown).collect::<String>();
                out.events.extend((!delta.is_empty()).then_some(AgentEvent::Text { block, delta }));
            }
            "reasoning" => {
                let delta = content_text(&item["summary"]);
                out.events.extend((!streamed && !delta.is_empty()).then_some(AgentEvent::Thinking { block, delta }));
            }
            "plan" => self.plan = item["text"].some_text(),
            "contextCompaction" => out.compacted(),
            kind => out.unknown_unless(UNSHOWN, kind, item),
        }
    }

    pub fn take_plan(&mut self) -> Option<String> {
        self.plan.take()
    }

    pub fn tool_changed(&mut self, item: &Value, done: bool, interrupted: bool) -> AgentEvent {
        let id = item["id"].text().to_owned();
        let (kind, title) = describe(item).unwrap_or_default();
        let diffs = self.diffs(item);
        let paths: Vec<_> = diffs.iter().map(|diff| diff.path.as_str()).collect();
        let status = match item["status"].text() {
            _ if !done => ToolStatus::Running,
            "declined" => ToolStatus::Cancelled,
            "failed" if interrupted => ToolStatus::Cancelled,
            "failed" => ToolStatus::Failed,
            _ => ToolStatus::Completed,
        };
        let call = ToolCall {
            kind,
            title: if paths.is_empty() { diff::shown_path(&self.cwd, &title) } else { paths.join(", ") },
            status,
            input: item["arguments"].pretty().or_else(|| item["prompt"].some_text()),
            exit_code: item["exitCode"].as_i64().and_then(|code| code.try_into().ok()),
            diffs,
        };
        if done {
            self.running.remove(&id);
        } else {
            self.running.insert(id.clone(), item.clone());
        }
        AgentEvent::Tool { id, call, output: output(item) }
    }

    fn diffs(&self, item: &Value) -> Vec<FileDiff> {
        let diff = |change: &Value| {
            // For a new or deleted file, `diff` is its content.
            let (path, text) = (change["path"].text(), change["diff"].text());
            match (change["kind"]["type"].text(), change["kind"]["move_path"].as_str()) {
                ("add", _) => diff::between(&self.cwd, path, "", text),
                ("delete", _) => diff::between(&self.cwd, path, text, ""),
                (_, None) => diff::from_patch(&self.cwd, path, text),
                (_, Some(to)) => diff::from_patch(&self.cwd, to, text.trim_end_matches(&format!("\n\nMoved to: {to}"))),
            }
        };
        item["changes"].list().iter().map(diff).collect()
    }

    pub fn edit_request(&self, id: &str) -> ApprovalRequest {
        let Some(item) = self.running.get(id) else {
            return ApprovalRequest::Tool { name: format!("File change {id}"), detail: String::new() };
        };
        let paths = item["changes"].list().iter().flat_map(|change| [&change["path"], &change["kind"]["move_path"]]);
        let paths = paths.filter_map(|path| Some(self.cwd.join(path.as_str()?))).collect();
        ApprovalRequest::Edit { paths, diffs: self.diffs(item) }
    }

    /// The request names the tool only in its sentence.
    pub fn mcp_request(&self, server: &str, message: &str) -> ApprovalRequest {
        let named = |item: &&Value| item["server"] == server && message.contains(&item["tool"].to_string());
        let item = self.running.values().find(named).unwrap_or(&Value::Null);
        let name = describe(item).map_or_else(|| format!("{server}: {message}"), |(_, title)| title);
        ApprovalRequest::Tool { name, detail: item["arguments"].pretty().unwrap_or_else(|| message.to_owned()) }
    }

    pub fn any_command_runs(&self) -> bool {
        self.running.values().any(|item| item["type"] == "commandExecution")
    }

    /// Codex does not complete every item of an interrupted turn.
    pub fn turn_ended(&mut self, interrupted: bool) {
        self.streamed.clear();
        if interrupted {
            self.running.clear();
        }
    }
}

pub(super) fn is_tool(item: &Value) -> bool {
    describe(item).is_some()
}

fn describe(item: &Value) -> Option<(ToolKind, String)> {
    let text = |field: &str| item[field].text().to_owned();
    Some(match item["type"].text() {
        "commandExecution" => (ToolKind::Execute, script(item["command"].text())),
        "fileChange" => (ToolKind::Edit, String::new()),
        "mcpToolCall" if item["server"] == mcp::NAME => (ToolKind::Other, mcp::title(item["tool"].text())),
        "mcpToolCall" => (ToolKind::Other, format!("{}.{}", text("server"), text("tool"))),
        "dynamicToolCall" => (ToolKind::Other, text("tool")),
        "collabAgentToolCall" => (ToolKind::Agent, text("tool")),
        "subAgentActivity" if item["kind"] == "started" => (ToolKind::Agent, format!("Start {}", text("agentPath"))),
        "webSearch" => (ToolKind::Search, text("query")),
        "imageView" => (ToolKind::Read, text("path")),
        "imageGeneration" => (ToolKind::Other, "Generate an image".to_owned()),
        "sleep" => (ToolKind::Other, "Wait".to_owned()),
        _ => return None,
    })
}

fn output(item: &Value) -> Option<String> {
    let reports =
        item["agentsStates"].as_object().into_iter().flatten().filter_map(|(_, it)| it["message"].some_text());
    item.first_text(&["aggregatedOutput", "savedPath"])
        .or_else(|| item["error"]["message"].some_text())
        .or_else(|| item["result"].get("content").map(content_text))
        .or_else(|| reports.reduce(|all, next| all + "\n" + &next))
}

/// A command without the system shell that Codex wraps it in. Any other program stays in view.
pub(super) fn script(command: &str) -> String {
    let is_shell = |program: &str| {
        let shells =
            SYSTEM_FOLDERS.iter().flat_map(|folder| ["sh", "bash", "zsh"].map(|it| Path::new(folder).join(it)));
        shells.into_iter().any(|shell| shell == Path::new(program))
    };
    match shlex::split(command).as_deref() {
        Some([program, option, script]) if is_shell(program) && matches!(option.as_str(), "-c" | "-lc") => {
            script.clone()
        }
        _ => command.to_owned(),
    }
}

/// A question that nothing waits for, which the user answers with a message.
fn markdown(question: &Value) -> String {
    let options: String = question["options"].list().iter().map(|option| format!("\n- {}", option.text())).collect();
    format!("\n\n{}\n{options}", question["title"].text())
}
