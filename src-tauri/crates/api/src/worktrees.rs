use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::{Millis, WorktreeId};

methods! {
    /// Makes a worktree that no session owns. It answers once every file is there.
    "worktrees.create": WorktreesCreate => Worktree;
    /// Every worktree, archived ones too.
    "worktrees.list": WorktreesList => Worktrees;
}

#[apply(events)]
pub enum WorktreeEvent {
    /// A worktree was made, archived, restored or repaired.
    #[serde(rename = "worktree.changed")]
    Changed { worktree: Worktree },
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
}

#[apply(word)]
pub enum OwnerKind {
    Session,
    Manual,
}

#[apply(params)]
pub struct WorktreesCreate {
    pub repo_root: PathBuf,
    pub name: Option<String>,
    pub base_ref: Option<String>,
}

#[apply(params)]
pub struct WorktreesList {}

#[apply(record)]
pub struct Worktrees {
    pub worktrees: Vec<Worktree>,
}
