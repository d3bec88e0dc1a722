//! The items of a conversation, the same for every agent.

use macro_rules_attribute::apply;

use crate::approvals::Approval;
use crate::notices::{NoticeAction, Variant};
use crate::{ImageId, ItemId, Millis, RunId};

#[apply(record)]
pub struct Item {
    pub id: ItemId,
    pub kind: ItemKind,
    pub run_id: Option<RunId>,
    /// The message, or a tool's output. Long text is cut short: see `textBytes`.
    pub text: Option<String>,
    /// The whole text's size, present when `text` is only its start. `chat.itemText` has the rest.
    pub text_bytes: Option<u64>,
    pub created_at: Millis,
    #[serde(flatten)]
    pub detail: ItemDetail,
}

#[apply(word)]
pub enum ItemKind {
    User,
    Assistant,
    Thinking,
    Tool,
    Plan,
    Approval,
    Notice,
}

/// What an item has beside its text; each field goes with one kind.
#[apply(record)]
#[derive(Default)]
pub struct ItemDetail {
    pub images: Option<Vec<ImageId>>,
    pub tool: Option<ToolCall>,
    pub plan: Option<Vec<PlanStep>>,
    pub approval: Option<Approval>,
    pub notice: Option<ItemNotice>,
}

#[apply(record)]
#[derive(Default)]
pub struct ToolCall {
    pub kind: ToolKind,
    /// One line: the command, the path, the query or the tool's name.
    pub title: String,
    pub status: ToolStatus,
    /// The arguments, where the title does not say it all.
    pub input: Option<String>,
    pub exit_code: Option<i32>,
    pub diffs: Vec<FileDiff>,
}

#[apply(word)]
#[derive(Default)]
pub enum ToolKind {
    Read,
    Edit,
    Execute,
    Search,
    Fetch,
    /// A subagent.
    Agent,
    #[default]
    Other,
}

#[apply(word)]
#[derive(Default)]
pub enum ToolStatus {
    #[default]
    Running,
    Completed,
    Failed,
    /// Denied, or cut off by the end of its turn.
    Cancelled,
}

#[apply(record)]
pub struct FileDiff {
    pub path: String,
    /// Unified hunks, each starting with an `@@` line, with no file header.
    pub patch: String,
    pub added: u32,
    pub removed: u32,
    /// The patch is only the start of the change; the counts are whole.
    pub truncated: bool,
}

impl FileDiff {
    /// Whatever comes before the first hunk is dropped, and so is every line from the first past `limit` bytes.
    pub fn from_patch(path: String, patch: &str, limit: usize) -> Self {
        let mut diff = Self { path, patch: String::new(), added: 0, removed: 0, truncated: false };
        for line in patch.split_inclusive('\n').skip_while(|line| !line.starts_with("@@")) {
            diff.added += u32::from(line.starts_with('+'));
            diff.removed += u32::from(line.starts_with('-'));
            diff.truncated |= diff.patch.len() + line.len() > limit;
            if !diff.truncated {
                diff.patch.push_str(line);
            }
        }
        diff
    }
}

#[apply(record)]
pub struct PlanStep {
    pub text: String,
    pub status: StepStatus,
}

#[apply(word)]
pub enum StepStatus {
    Pending,
    InProgress,
    Completed,
}

#[apply(record)]
pub struct ItemNotice {
    pub title: String,
    pub variant: Variant,
    pub action: Option<NoticeAction>,
    /// The text is the JSON of an event that Coppice does not know.
    pub raw: bool,
}
