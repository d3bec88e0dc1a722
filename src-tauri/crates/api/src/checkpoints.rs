use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::sessions::{PermissionMode, SessionCreated};
use crate::{Empty, ImageId, Millis, Problem, RunId, SessionKey};

methods! {
    /// Stops the session, and returns its files and conversation to before a turn. That turn's message becomes the draft.
    /// Unless it has a managed worktree to itself, the call gives `confirmation_required` with `data.files`.
    "chat.rewind": ChatRewind => Empty;
    /// Returns to how things stood before a rewind, by default the latest. Work done since is kept as a rewind of its own.
    "chat.undoRewind": ChatUndoRewind => Empty;
    /// The latest 200 turns that have a checkpoint, and the rewinds that can be undone, both oldest first.
    "chat.checkpoints": ChatCheckpoints => Checkpoints;
    /// Starts a session in a new worktree, with a copy of this one's files and conversation.
    "sessions.fork": SessionsFork => SessionCreated;
    /// Gives one prompt to 2 to 8 agents, each in a worktree of its own.
    "comparisons.start": ComparisonsStart => ComparisonStarted;
    /// Keeps one session of a comparison, and deletes the others. `sessions.restore` brings one back.
    "comparisons.keep": ComparisonsKeep => ComparisonKept;
}

/// A folder's files at one moment, as git objects. The engine stores it, and no method gives it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Recording {
    pub head: Option<String>,
    /// As git would commit them.
    pub tree: String,
    /// The same, but a file that differs from `head` has its bytes as they were.
    pub exact: String,
    /// A list of what was there and is in neither tree.
    pub omitted: Option<String>,
}

#[apply(params)]
pub struct ChatRewind {
    pub session_key: SessionKey,
    pub run_id: RunId,
    /// `false` rewinds the conversation alone.
    pub files: Option<bool>,
    pub confirm: Option<bool>,
}

#[apply(params)]
pub struct ChatUndoRewind {
    pub session_key: SessionKey,
    pub id: Option<i64>,
}

#[apply(params)]
pub struct ChatCheckpoints {
    pub session_key: SessionKey,
}

#[apply(record)]
pub struct Checkpoints {
    pub turns: Vec<CheckpointedTurn>,
    pub rewinds: Vec<Rewind>,
}

#[apply(record)]
pub struct CheckpointedTurn {
    pub run_id: RunId,
    /// The start of its message.
    pub gist: String,
}

#[apply(record)]
pub struct Rewind {
    pub id: i64,
    pub at: Millis,
    /// The start of the last message that undoing it brings back.
    pub gist: String,
}

#[apply(params)]
pub struct SessionsFork {
    pub session_key: SessionKey,
    /// Fork from before this turn, whose message becomes the draft. The default is from now.
    pub run_id: Option<RunId>,
    /// Another agent gets a summary of the conversation with its first message.
    pub agent_id: Option<String>,
    pub select: Option<bool>,
}

#[apply(params)]
pub struct ComparisonsStart {
    pub agent_ids: Vec<String>,
    pub cwd: PathBuf,
    pub message: String,
    pub images: Option<Vec<ImageId>>,
    pub worktree_base_ref: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    pub draft_id: Option<String>,
}

#[apply(record)]
pub struct ComparisonStarted {
    /// Each session has it as `comparison`.
    pub id: String,
    pub sessions: Vec<SessionCreated>,
    /// Why the others did not start. If none did, the call fails.
    pub problems: Vec<Problem>,
}

#[apply(params)]
pub struct ComparisonsKeep {
    pub session_key: SessionKey,
}

#[apply(record)]
pub struct ComparisonKept {
    pub deleted: Vec<SessionKey>,
}
