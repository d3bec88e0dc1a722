use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::drafts::Image;
use crate::sessions::SessionCreated;
use crate::worktrees::{Collision, FileChange};
use crate::{Empty, RunId, SessionKey};

methods! {
    /// The files that a session has changed. It takes none of git's locks.
    "changes.list": ChangesList => Changes;
    /// The unified diffs of up to 100 listed files, in order.
    "changes.patches": ChangesPatches => Patches;
    /// One side of a changed image.
    "changes.image": ChangesImage => Image;
    /// Totals and collisions for up to 100 sessions. With `after`, it waits until they are different,
    /// or until this connection calls it again.
    "changes.summary": ChangesSummary => Summary;
    /// Marks a file as viewed until it changes again.
    "changes.markViewed": ChangesMarkViewed => Empty;
    /// Takes back the change to one file, or one hunk of it.
    "changes.revert": ChangesRevert => Reverted;
    /// Undoes a revert, by default the session's latest.
    "changes.undoRevert": ChangesUndoRevert => Empty;
    /// Starts a session that reads the changes and reports on them. It is deleted with the one that it reviews.
    "changes.review": ChangesReview => SessionCreated;
}

#[apply(word)]
#[derive(Default)]
pub enum Scope {
    /// Since the worktree parted from its base, committed or not.
    #[default]
    Base,
    Uncommitted,
    /// What one turn did: `runId`, or else the latest.
    Turn,
}

#[apply(params)]
pub struct ChangesList {
    pub session_key: SessionKey,
    pub scope: Option<Scope>,
    pub run_id: Option<RunId>,
}

#[apply(record)]
pub struct Changes {
    pub files: Vec<ChangedFile>,
    /// Files over 8 MiB, submodules and other repositories, whose changes are not read.
    pub unread: Vec<PathBuf>,
}

#[apply(record)]
pub struct ChangedFile {
    pub path: String,
    pub renamed_from: Option<String>,
    pub change: FileChange,
    pub content: Content,
    /// The id of the content on each side.
    pub before: Option<String>,
    pub after: Option<String>,
    /// The new mode, such as `100755`, if that has changed.
    pub mode: Option<String>,
    pub added: u32,
    pub removed: u32,
    pub viewed: bool,
}

#[apply(word)]
pub enum Content {
    Text,
    Image,
    Binary,
    /// Over 8 MiB, or not in a partial clone.
    Unread,
    Submodule,
}

#[apply(params)]
pub struct ChangesPatches {
    pub session_key: SessionKey,
    pub files: Vec<Sides>,
    /// The unchanged lines around each hunk. The default is 3.
    pub context: Option<u32>,
    /// Cuts each diff after this many lines, so that a long one's start can be shown at once.
    pub first_lines: Option<u32>,
}

#[apply(params)]
pub struct Sides {
    pub before: Option<String>,
    pub after: Option<String>,
}

#[apply(record)]
pub struct Patches {
    /// Hunks with no file header. There are fewer than were asked for if they pass 8 MiB.
    pub patches: Vec<String>,
}

#[apply(params)]
pub struct ChangesImage {
    pub session_key: SessionKey,
    /// A file's `before` or `after`.
    pub id: String,
}

#[apply(params)]
pub struct ChangesSummary {
    pub session_keys: Vec<SessionKey>,
    /// The `version` of the last answer.
    pub after: Option<String>,
}

#[apply(record)]
pub struct Summary {
    pub version: String,
    /// Those whose files could be read.
    pub sessions: Vec<Totals>,
    pub collisions: Vec<Collision>,
}

/// Against the base.
#[apply(record)]
pub struct Totals {
    pub session_key: SessionKey,
    /// It is different whenever `changes.list` would be.
    pub stamp: String,
    pub files: u32,
    pub added: u32,
    pub removed: u32,
}

#[apply(params)]
pub struct ChangesMarkViewed {
    pub session_key: SessionKey,
    pub path: String,
    /// As listed.
    pub after: Option<String>,
    pub viewed: bool,
}

#[apply(params)]
pub struct ChangesRevert {
    pub session_key: SessionKey,
    pub scope: Option<Scope>,
    pub run_id: Option<RunId>,
    pub path: String,
    /// As listed. The call is refused if the file has changed since.
    pub after: Option<String>,
    /// Counted from 0, in the diff with 3 lines of context.
    pub hunk: Option<u32>,
}

#[apply(record)]
pub struct Reverted {
    pub id: i64,
}

#[apply(params)]
pub struct ChangesUndoRevert {
    pub session_key: SessionKey,
    pub id: Option<i64>,
}

#[apply(params)]
pub struct ChangesReview {
    pub session_key: SessionKey,
    pub agent_id: String,
    pub select: Option<bool>,
}
