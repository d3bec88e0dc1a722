//! Merges the target into a worktree, for an agent that cannot run git itself.

use std::path::{Path, PathBuf};

use super::Merger;
use crate::command::Run;
use crate::status::Change;
use crate::{Checkout, Result};

impl Merger<'_> {
    /// Gives the files in conflict, with their markers left in place. A merge that is under way stays as it is.
    pub async fn catch_up(&self, worktree: &Checkout, branch: &str) -> Result<Vec<PathBuf>> {
        let mut merged = Ok(());
        if worktree.unfinished().await? != Some("merge") {
            let merge = self.git(worktree).args(["merge", "--quiet", "--ff", "--commit", "--no-edit", "--no-squash"]);
            let merge = merge.args([
                "--no-autostash",
                "--no-overwrite-ignore",
                "--no-rerere-autoupdate",
                "--no-verify-signatures",
            ]);
            merged = merge.arg(format!("refs/heads/{branch}")).run().await;
        }
        let files: Vec<_> =
            worktree.changes().await?.into_iter().filter(Change::is_unmerged).map(|change| change.path).collect();
        if files.is_empty() { merged.map(|()| files) } else { Ok(files) }
    }
}

/// Whether a file still has the lines with which git sets off a conflict.
pub(super) fn has_markers(file: &Path) -> bool {
    let is_file = file.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
    let text = is_file.then(|| std::fs::read(file).ok()).flatten().unwrap_or_default();
    text.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"<<<<<<<") || line.starts_with(b">>>>>>>"))
}
