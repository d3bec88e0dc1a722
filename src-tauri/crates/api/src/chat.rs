use macro_rules_attribute::apply;

use crate::agents::AgentOptions;
use crate::transcript::Item;
use crate::{Empty, ImageId, ItemId, Problem, RunId, Seq, SessionKey};

methods! {
    /// Stores a message of at most 4 MiB, and sends it or queues it behind the turn under way.
    /// The same `idempotencyKey` gives the same `runId` and sends nothing.
    "chat.send": ChatSend => Sent;
    /// Asks the agent to carry on after a turn that was interrupted or failed, ahead of the queue.
    "chat.continue": ChatContinue => Sent;
    /// Waits for a turn to end.
    "agent.wait": AgentWait => Waited;
    /// Interrupts the turn under way. Queued messages wait for the next `chat.send` or `queue.send`.
    "chat.abort": ChatAbort => Empty;
    /// The newest page of the transcript before `before`, oldest first. `limit` is 100 by default, 1,000 at most.
    "chat.history": ChatHistory => History;
    /// Up to 256 KiB of an item's text, from a byte offset.
    "chat.itemText": ChatItemText => ItemText;
    /// A session's queue, and what its agent offers.
    "chat.state": ChatState => ChatStateResult;
    /// Rewrites a message that is still queued.
    "queue.edit": QueueEdit => Empty;
    /// Withdraws a queued message, whose turn ends as `aborted`.
    "queue.remove": QueueRemove => Empty;
    /// Sends a queued message now: into the turn under way if the agent can be steered, or else first in line.
    "queue.send": QueueSend => Empty;
}

#[apply(params)]
pub struct ChatSend {
    pub session_key: SessionKey,
    pub message: String,
    pub images: Option<Vec<ImageId>>,
    pub idempotency_key: Option<String>,
    /// `false` means no desktop notification.
    pub deliver: Option<bool>,
    /// `true` adds the message to the turn under way, if the agent can be steered.
    pub steer: Option<bool>,
    /// The draft that `message` came from, removed in the same commit that stores the message.
    pub draft_id: Option<String>,
}

#[apply(record)]
pub struct Sent {
    pub run_id: RunId,
    pub status: SendStatus,
}

#[apply(word)]
pub enum SendStatus {
    Started,
    Queued,
}

#[apply(params)]
pub struct ChatContinue {
    pub session_key: SessionKey,
}

#[apply(params)]
pub struct AgentWait {
    pub run_id: RunId,
    /// Without it, the wait has no limit.
    pub timeout_ms: Option<u64>,
}

#[apply(record)]
pub struct Waited {
    pub status: TurnStatus,
    pub problem: Option<Problem>,
}

#[apply(word)]
pub enum TurnStatus {
    Ok,
    Error,
    Aborted,
    /// The engine stopped during the turn.
    Interrupted,
    /// The wait ended, and the turn goes on.
    Timeout,
}

#[apply(params)]
pub struct ChatAbort {
    pub session_key: SessionKey,
}

#[apply(params)]
pub struct ChatHistory {
    pub session_key: SessionKey,
    pub before: Option<ItemId>,
    pub limit: Option<u32>,
}

#[apply(record)]
pub struct History {
    pub items: Vec<Item>,
    /// There are older items.
    pub more: bool,
    /// The items include every event up to this one, and no later one.
    pub seq: Seq,
}

#[apply(params)]
pub struct ChatItemText {
    pub item_id: ItemId,
    pub offset: Option<u64>,
}

#[apply(record)]
pub struct ItemText {
    pub text: String,
    /// The offset of the rest, if there is more.
    pub next: Option<u64>,
}

#[apply(params)]
pub struct ChatState {
    pub session_key: SessionKey,
}

#[apply(record)]
pub struct ChatStateResult {
    pub queue: Vec<QueuedMessage>,
    pub options: AgentOptions,
    pub seq: Seq,
}

#[apply(record)]
pub struct QueuedMessage {
    pub run_id: RunId,
    pub message: String,
    pub images: Vec<ImageId>,
}

#[apply(params)]
pub struct QueueEdit {
    pub run_id: RunId,
    pub message: String,
}

#[apply(params)]
pub struct QueueRemove {
    pub run_id: RunId,
}

#[apply(params)]
pub struct QueueSend {
    pub run_id: RunId,
}
