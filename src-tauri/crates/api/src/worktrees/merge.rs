use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::{Millis, WorktreeId};

#[apply(params)]
pub struct WorktreesPreviewMerge {
    pub id: WorktreeId,
    pub into: Option<String>,
}

#[apply(record)]
pub struct MergePreview {
    pub into: String,
    /// The number of commits that `into` lacks.
    pub commits: u32,
    /// Uncommitted new files come first, since the merge commits them.
    pub files: Vec<MergeFile>,
    /// The project's `check`.
    pub check: Option<String>,
}

#[apply(record)]
pub struct MergeFile {
    pub path: String,
    pub change: FileChange,
    pub uncommitted: bool,
}

#[apply(word)]
pub enum FileChange {
    Added,
    Modified,
    Deleted,
}

#[apply(params)]
pub struct WorktreesMerge {
    pub id: WorktreeId,
    /// Default: the base branch.
    pub into: Option<String>,
    pub strategy: Option<MergeStrategy>,
    /// Default: the project's `check`, which must be trusted.
    pub check: Option<MergeCheck>,
    /// For the commit of outstanding work, and for a squash.
    pub message: Option<String>,
}

#[apply(word)]
#[derive(Default)]
pub enum MergeStrategy {
    /// A merge commit, or a fast-forward where the target has not moved.
    #[default]
    Merge,
    Squash,
    Rebase,
}

/// A shell command, or whether to run the project's `check`.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum MergeCheck {
    Command(String),
    Project(bool),
}

#[apply(word)]
pub enum MergeStage {
    Queued,
    Committing,
    Merging,
    SettingUp,
    Checking,
    Advancing,
}

#[apply(word)]
pub enum MergeStatus {
    Merged,
    Conflict,
    CheckFailed,
    Blocked,
}

#[apply(record)]
pub struct MergeOutcome {
    pub status: MergeStatus,
    pub into: String,
    /// Where the target is now.
    pub commit: Option<String>,
    /// The files in conflict, or the user's edits that block the merge.
    pub files: Option<Vec<String>>,
    /// Why it was not merged.
    pub reason: Option<String>,
    /// The end of the failed command's output.
    pub output: Option<String>,
}

#[apply(record)]
pub struct Merged {
    pub into: String,
    /// Where the target was before.
    pub previous: String,
    pub commit: String,
    pub at: Millis,
}

#[apply(params)]
pub struct WorktreesUndoMerge {
    pub id: WorktreeId,
}

#[apply(record)]
pub struct MergeUndone {
    pub into: String,
    pub commit: String,
    /// The target had moved on or been pushed, so a new commit reverts the merge.
    pub reverted: bool,
}

#[apply(params)]
pub struct WorktreesCommit {
    pub id: WorktreeId,
    /// Default: the session's title.
    pub message: Option<String>,
}

#[apply(record)]
pub struct Committed {
    /// Absent if there was nothing to commit.
    pub commit: Option<String>,
}

#[apply(params)]
pub struct WorktreesUpdate {
    pub id: WorktreeId,
    /// A local branch. Default: the base branch.
    pub from: Option<String>,
}

#[apply(record)]
pub struct Updated {
    pub from: String,
    /// The number of commits that the worktree lacked.
    pub commits: u32,
    pub conflicts: Vec<String>,
}

#[apply(params)]
pub struct WorktreesAskToFix {
    pub id: WorktreeId,
    pub into: Option<String>,
    /// The failed check's.
    pub output: Option<String>,
}

#[apply(params)]
pub struct WorktreesCollisions {
    pub repo_root: PathBuf,
}

#[apply(record)]
pub struct Collisions {
    pub collisions: Vec<Collision>,
}

#[apply(record)]
pub struct Collision {
    pub worktrees: [WorktreeId; 2],
    pub files: Vec<String>,
}
