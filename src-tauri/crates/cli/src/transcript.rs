//! Prints transcript items, each part of each once, however often the item changes.

use std::collections::HashMap;

use coppice_api::chat::ChatItemText;
use coppice_api::notices::{NoticeAction, Variant};
use coppice_api::transcript::{FileDiff, Item, ItemKind, StepStatus, ToolCall, ToolKind, ToolStatus};
use coppice_api::{ApiResult, ItemId};
use coppice_client::Connection;

use crate::approvals::describe;
use crate::output::{self, indented};

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// The agent's words on standard output, and what it does on standard error.
    Turn,
    /// Everything on standard output. `full` adds thinking, diffs and the output of tools.
    Log { full: bool },
}

pub struct Printer {
    engine: Connection,
    view: View,
    printed: HashMap<ItemId, Printed>,
    /// The item whose text was printed last, and whether that left a line open.
    cursor: Option<(ItemId, Stream, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stream {
    Words,
    Doings,
}

#[derive(Default)]
struct Printed {
    heading: String,
    /// Where its text goes, if that is shown.
    text: Option<Stream>,
    bytes: u64,
}

pub fn diffs(diffs: &[FileDiff]) -> String {
    let shown = |diff: &FileDiff| {
        format!(
            "{}\n{}\n{}",
            diff.path,
            diff.patch.trim_end(),
            if diff.truncated { "(The rest is left out.)\n" } else { "" }
        )
    };
    diffs.iter().map(shown).collect()
}

fn tool_line(ToolCall { kind, title, status, exit_code, diffs, .. }: &ToolCall) -> String {
    let verb = match kind {
        ToolKind::Read => "read",
        ToolKind::Edit => "edit",
        ToolKind::Execute => "run",
        ToolKind::Search => "search",
        ToolKind::Fetch => "fetch",
        ToolKind::Agent => "agent",
        ToolKind::Other => "tool",
    };
    let (added, removed) = diffs.iter().fold((0, 0), |sum, diff| (sum.0 + diff.added, sum.1 + diff.removed));
    let end = match (status, exit_code) {
        (ToolStatus::Failed, Some(code)) => format!(" (failed with {code})"),
        (ToolStatus::Failed, None) => " (failed)".to_owned(),
        (ToolStatus::Cancelled, _) => " (cancelled)".to_owned(),
        _ if diffs.is_empty() => String::new(),
        _ => format!(" (+{added} -{removed})"),
    };
    format!("[{verb}] {title}{end}\n")
}

impl Printer {
    pub fn new(engine: Connection, view: View) -> Self {
        Self { engine, view, printed: HashMap::new(), cursor: None }
    }

    /// What stands for the item apart from its streamed text, and where that text goes.
    fn layout(&self, item: &Item) -> (String, Option<Stream>) {
        let (in_log, full) = (self.view != View::Turn, self.view == View::Log { full: true });
        let detail = &item.detail;
        if let Some(tool) = &detail.tool {
            let changes = if full { indented(&diffs(&tool.diffs), "  ") } else { String::new() };
            // A tool outside any turn is a setup or a check, whose output the user waits on.
            let with_output = full || (!in_log && item.run_id.is_none());
            return (tool_line(tool) + &changes, with_output.then_some(Stream::Doings));
        }
        if let Some(steps) = &detail.plan {
            let mark = |status| match status {
                StepStatus::Pending => ' ',
                StepStatus::InProgress => '>',
                StepStatus::Completed => 'x',
            };
            return (steps.iter().map(|step| format!("[{}] {}\n", mark(step.status), step.text)).collect(), None);
        }
        if let Some(approval) = detail.approval.as_ref().filter(|_| in_log) {
            let outcome = approval.outcome.map_or_else(|| "waiting".to_owned(), |outcome| outcome.to_string());
            let replies = approval.answers.iter().flatten().map(|reply| format!("> {}\n", reply.join(", ")));
            return (format!("{}[{outcome}]\n{}", describe(&approval.request), replies.collect::<String>()), None);
        }
        if let Some(notice) = detail.notice.as_ref().filter(|notice| full || !notice.raw) {
            let level = if notice.variant == Variant::Info { "note".to_owned() } else { notice.variant.to_string() };
            let hint = match &notice.action {
                Some(NoticeAction::Trust { cwd }) => format!("  Run `coppice trust` in {}.\n", cwd.display()),
                Some(NoticeAction::Repair { worktree_id }) => {
                    format!("  Run `coppice worktree repair {worktree_id}`.\n")
                }
                Some(NoticeAction::ResumeLoop { id }) => format!("  Run `coppice loop resume {id}`.\n"),
                _ => String::new(),
            };
            return (
                format!(
                    "[{level}] {}\n{}{hint}",
                    notice.title,
                    indented(item.text.as_deref().unwrap_or_default(), "  ")
                ),
                None,
            );
        }
        match item.kind {
            ItemKind::Assistant => (String::new(), Some(Stream::Words)),
            ItemKind::Thinking if full => ("[thinking]\n".to_owned(), Some(Stream::Doings)),
            ItemKind::User if in_log => {
                let images = "[image]\n".repeat(detail.images.as_ref().map_or(0, Vec::len));
                (format!("{}[you]\n{images}", if self.printed.is_empty() { "" } else { "\n" }), Some(Stream::Words))
            }
            _ => (String::new(), None),
        }
    }

    pub async fn item(&mut self, item: &Item) -> ApiResult<()> {
        let (mut heading, text) = self.layout(item);
        if item.kind == ItemKind::Assistant && self.view != View::Turn {
            heading = "[agent]\n".to_owned();
        }
        let printed = self.printed.entry(item.id).or_default();
        printed.text = text;
        let unprinted = item.text.as_deref().and_then(|text| text.get(printed.bytes as usize..)).unwrap_or_default();
        if std::mem::replace(&mut printed.heading, heading.clone()) != heading {
            self.end_line();
            self.write(item.id, Stream::Doings, &heading);
        }
        self.append(item.id, unprinted, item.text_bytes).await
    }

    /// `whole_bytes` is present when the item has more text than events carry.
    pub async fn append(&mut self, id: ItemId, text: &str, whole_bytes: Option<u64>) -> ApiResult<()> {
        let Some(&Printed { text: Some(stream), mut bytes, .. }) = self.printed.get(&id) else { return Ok(()) };
        self.write(id, stream, text);
        bytes += text.len() as u64;
        while whole_bytes.is_some_and(|whole| bytes < whole) {
            let rest = self.engine.call(ChatItemText { item_id: id, offset: Some(bytes) }).await?;
            self.write(id, stream, &rest.text);
            bytes += rest.text.len() as u64;
            if rest.next.is_none() {
                break;
            }
        }
        self.printed.entry(id).or_default().bytes = bytes;
        Ok(())
    }

    fn write(&mut self, id: ItemId, stream: Stream, text: &str) {
        if text.is_empty() {
            return;
        }
        if self.cursor.is_some_and(|(last, ..)| last != id) {
            self.end_line();
        }
        match (stream, self.view) {
            (Stream::Words, _) => output::say(text),
            (Stream::Doings, View::Log { .. }) => output::say(&output::plain(text)),
            (Stream::Doings, View::Turn) => output::progress(&output::plain(text)),
        }
        self.cursor = Some((id, stream, !text.ends_with('\n')));
    }

    pub fn end_line(&mut self) {
        if let Some((id, stream, true)) = self.cursor {
            self.write(id, stream, "\n");
        }
    }
}
