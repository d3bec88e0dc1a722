mod merge;

use std::path::PathBuf;

use macro_rules_attribute::apply;
pub use merge::*;

use crate::chat::Sent;
use crate::{Empty, Millis, WorktreeId};

methods! {
    /// Makes a worktree that no session owns. It answers once every file is there.
    "worktrees.create": WorktreesCreate => Worktree;
    /// Every worktree, archived ones too, oldest first.
    "worktrees.list": WorktreesList => Worktrees;
    /// Lists a worktree that the user made, so that it can be merged. Coppice never removes its folder.
    "worktrees.adopt": WorktreesAdopt => Worktree;
    /// What a new worktree would start from, and how far that is behind its remote as of the last fetch.
    "worktrees.base": WorktreesBase => Base;
    /// Archives a worktree exactly as it is, and takes its folder away. `worktrees.restore` undoes it.
    "worktrees.remove": WorktreesRemove => WorktreeRemoved;
    /// Brings back an archived worktree, with the same id, path and branch.
    "worktrees.restore": WorktreesRestore => Worktree;
    /// Mends a worktree whose folder was deleted or whose repository moved.
    "worktrees.repair": WorktreesRepair => Worktree;
    /// The disk that each archived worktree takes, and whether it holds work found nowhere else.
    "worktrees.usage": WorktreesUsage => ArchiveUsage;
    /// Destroys an archived worktree for good, with its unmerged work and the branch that Coppice made for it.
    "worktrees.purge": WorktreesPurge => Empty;
    /// Archives abandoned worktrees, shrinks archives, and clears leftovers. It also runs by itself.
    "worktrees.gc": WorktreesGc => Collected;
    /// What `worktrees.merge` would bring in. It changes nothing.
    "worktrees.previewMerge": WorktreesPreviewMerge => MergePreview;
    /// Commits outstanding work, merges it, checks the result, and only then advances the target.
    /// Merges into one branch wait their turn.
    "worktrees.merge": WorktreesMerge => MergeOutcome;
    /// Takes the worktree's latest merge out of its target again.
    "worktrees.undoMerge": WorktreesUndoMerge => MergeUndone;
    /// Commits all outstanding work, with the user's hooks.
    "worktrees.commit": WorktreesCommit => Committed;
    /// Commits outstanding work, and merges the base into the worktree. Conflicts are left there, marked.
    "worktrees.update": WorktreesUpdate => Updated;
    /// Updates the worktree, and asks its session's agent to resolve the conflicts or to mend a check that failed.
    "worktrees.askToFix": WorktreesAskToFix => Sent;
    /// The pairs of live worktrees whose changes, committed or not, would conflict in a three-way merge.
    "worktrees.collisions": WorktreesCollisions => Collisions;
}

#[apply(events)]
pub enum WorktreeEvent {
    /// A worktree was made, archived, restored, repaired or merged.
    #[serde(rename = "worktree.changed")]
    Changed { worktree: Box<Worktree> },
    /// The record is gone.
    #[serde(rename = "worktree.forgotten")]
    Forgotten { id: WorktreeId },
    /// More of the output of `teardown`, or of a `setup` that no session's transcript shows.
    #[serde(rename = "worktree.output")]
    Output { id: WorktreeId, text: String },
    #[serde(rename = "merge.stage")]
    MergeStage { id: WorktreeId, into: String, stage: MergeStage },
    /// More of the output of `setup` or `check`.
    #[serde(rename = "merge.output")]
    MergeOutput { id: WorktreeId, text: String },
    /// With no `status`, the call failed with an error.
    #[serde(rename = "merge.ended")]
    MergeEnded {
        id: WorktreeId,
        #[cfg_attr(test, ts(optional))]
        status: Option<MergeStatus>,
    },
}

#[apply(record)]
pub struct Worktree {
    pub id: WorktreeId,
    pub name: String,
    pub path: PathBuf,
    pub branch: String,
    pub base_ref: String,
    pub repo_root: PathBuf,
    pub repo_fingerprint: String,
    pub owner_kind: OwnerKind,
    pub owner_id: Option<String>,
    pub created_at: Millis,
    pub removed_at: Option<Millis>,
    pub snapshot_ref: Option<String>,
    /// The user made this worktree, so Coppice never removes it.
    pub adopted: Option<bool>,
    /// `COPPICE_PORT`: the first of ten ports that no other live worktree has.
    pub port: Option<u16>,
    /// The latest merge, which `worktrees.undoMerge` takes back.
    pub merged: Option<Merged>,
}

#[apply(word)]
pub enum OwnerKind {
    Session,
    Manual,
}

#[apply(params)]
#[derive(Default)]
pub struct WorktreesCreate {
    pub repo_root: PathBuf,
    pub name: Option<String>,
    /// Default: what is checked out at `repoRoot`.
    pub base_ref: Option<String>,
    /// Open this existing branch instead of making a new one.
    pub branch: Option<String>,
}

#[apply(params)]
pub struct WorktreesList {}

#[apply(record)]
pub struct Worktrees {
    pub worktrees: Vec<Worktree>,
}

#[apply(params)]
pub struct WorktreesAdopt {
    pub path: PathBuf,
    /// Default: what is checked out in the repository's main checkout.
    pub base_ref: Option<String>,
}

#[apply(params)]
pub struct WorktreesBase {
    pub repo_root: PathBuf,
    pub base_ref: Option<String>,
}

#[apply(record)]
pub struct Base {
    pub base_ref: String,
    pub commit: String,
    /// The remote branch that it follows, such as `origin/main`.
    pub upstream: Option<String>,
    /// The number of commits that only `upstream` has.
    pub behind: u32,
}

#[apply(params)]
pub struct WorktreesRemove {
    pub id: WorktreeId,
}

#[apply(record)]
pub struct WorktreeRemoved {
    pub removed: bool,
    pub snapshot_ref: Option<String>,
    pub preserved_reason: Option<String>,
    /// Rebuildable folders, such as `node_modules`, that the archive need not keep.
    pub dropped: Option<Vec<PathBuf>>,
}

#[apply(params)]
pub struct WorktreesRestore {
    pub id: WorktreeId,
}

#[apply(params)]
pub struct WorktreesRepair {
    pub id: WorktreeId,
    /// Where the repository is now, if it moved.
    pub repo_root: Option<PathBuf>,
}

#[apply(params)]
pub struct WorktreesUsage {}

#[apply(record)]
pub struct ArchiveUsage {
    pub archives: Vec<ArchiveSize>,
}

#[apply(record)]
pub struct ArchiveSize {
    pub id: WorktreeId,
    pub bytes: u64,
    /// It holds uncommitted files or unmerged commits, which a purge would destroy.
    pub unique: bool,
}

#[apply(params)]
pub struct WorktreesPurge {
    pub id: WorktreeId,
}

#[apply(params)]
pub struct WorktreesGc {}

#[apply(record)]
#[derive(Default)]
pub struct Collected {
    pub removed: Vec<WorktreeId>,
    pub orphans_deleted: u32,
    pub snapshots_pruned: u32,
}
