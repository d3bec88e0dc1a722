use macro_rules_attribute::apply;

use crate::agents::AgentOptions;
use crate::approvals::Approval;
use crate::chat::{QueuedMessage, TurnStatus};
use crate::drafts::Draft;
use crate::loops::{Iteration, Loop};
use crate::notices::Notice;
use crate::orchestration::OrchestrationEvent;
use crate::projects::Project;
use crate::sessions::Session;
use crate::tabs::Tab;
use crate::terminals::Terminal;
use crate::transcript::Item;
use crate::worktrees::WorktreeEvent;
use crate::{ApprovalId, ItemId, LoopId, Problem, RunId, SessionKey, TerminalId};

/// On the wire each event also has `seq`, which grows by one.
#[apply(events)]
pub enum Event {
    /// Events were missed: take a new snapshot.
    #[serde(rename = "events.reset")]
    Reset {},
    /// A session was made or changed. One with `archivedAt` has left the live list.
    #[serde(rename = "session.changed")]
    SessionChanged { session: Box<Session> },
    /// A start failed, and the session is gone.
    #[serde(rename = "session.closed")]
    SessionClosed { session_key: SessionKey },
    #[serde(rename = "session.options")]
    SessionOptions { session_key: SessionKey, options: AgentOptions },
    /// Worth a desktop notification.
    #[serde(rename = "session.attention")]
    SessionAttention { session_key: SessionKey, title: String, message: String },
    /// The tab is now last in the restore index.
    #[serde(rename = "tab.published")]
    TabPublished { session_key: SessionKey },
    /// The tab has left the restore index.
    #[serde(rename = "tab.hidden")]
    TabHidden { session_key: SessionKey },
    /// The tab has left the live snapshot.
    #[serde(rename = "tab.retired")]
    TabRetired { session_key: SessionKey },
    /// With no `sessionKey`, the new-session box is selected.
    #[serde(rename = "tab.selected")]
    TabSelected {
        #[cfg_attr(test, ts(optional))]
        session_key: Option<SessionKey>,
    },
    /// Every tab, after one was moved or pinned.
    #[serde(rename = "tabs.arranged")]
    TabsArranged { tabs: Vec<Tab> },
    #[serde(rename = "draft.changed")]
    DraftChanged { draft: Draft },
    #[serde(rename = "draft.removed")]
    DraftRemoved { id: String },
    /// An item was added, or replaces the one with its id.
    #[serde(rename = "item.changed")]
    ItemChanged { session_key: SessionKey, item: Box<Item> },
    /// More text for an item. Past the part that an item carries, only `textBytes` grows.
    #[serde(rename = "item.appended")]
    ItemAppended {
        session_key: SessionKey,
        item_id: ItemId,
        text: String,
        #[cfg_attr(test, ts(optional))]
        text_bytes: Option<u64>,
    },
    /// A rewind or a copy has changed which items there are: read the history again.
    #[serde(rename = "chat.replaced")]
    ChatReplaced { session_key: SessionKey },
    /// A session's comments, or its marks on viewed files, have changed.
    #[serde(rename = "review.changed")]
    ReviewChanged { session_key: SessionKey },
    #[serde(rename = "queue.changed")]
    QueueChanged { session_key: SessionKey, queue: Vec<QueuedMessage> },
    /// The agent has accepted the message, or has begun a turn itself.
    #[serde(rename = "turn.started")]
    TurnStarted { session_key: SessionKey, run_id: RunId },
    #[serde(rename = "turn.ended")]
    TurnEnded {
        session_key: SessionKey,
        run_id: RunId,
        status: TurnStatus,
        #[cfg_attr(test, ts(optional))]
        problem: Option<Problem>,
    },
    #[serde(rename = "approval.asked")]
    ApprovalAsked { approval: Box<Approval> },
    #[serde(rename = "approval.settled")]
    ApprovalSettled { session_key: SessionKey, id: ApprovalId },
    #[serde(rename = "notice.posted")]
    NoticePosted { notice: Notice },
    #[serde(rename = "project.changed")]
    ProjectChanged { project: Project },
    /// Progress of `agents.install`.
    #[serde(rename = "agent.installing")]
    AgentInstalling { id: String, message: String },
    /// A terminal was opened, or its record changed. Output is no event: see `terminals.read`.
    #[serde(rename = "terminal.changed")]
    TerminalChanged { terminal: Terminal },
    #[serde(rename = "terminal.closed")]
    TerminalClosed { handle: TerminalId },
    #[serde(rename = "loop.changed")]
    LoopChanged { r#loop: Box<Loop> },
    /// An iteration of the loop `id` has begun or changed.
    #[serde(rename = "loop.iteration")]
    IterationChanged { id: LoopId, iteration: Iteration },
    /// Someone called `window.show`.
    #[serde(rename = "window.requested")]
    WindowRequested {},
    #[serde(untagged)]
    Worktree(Box<WorktreeEvent>),
    #[serde(untagged)]
    Orchestration(Box<OrchestrationEvent>),
}
