//! What differs from HEAD in a checkout. Nothing here takes git's locks.

use std::collections::HashSet;
use std::path::PathBuf;

use coppice_process::Command;

use crate::command::{Run, fields};
use crate::{Checkout, Result, platform};

/// One line of `git status --porcelain`.
pub(crate) struct Change {
    pub code: [u8; 2],
    pub path: PathBuf,
}

impl Change {
    pub fn is_ignored(&self) -> bool {
        self.code == *b"!!"
    }

    pub fn is_untracked(&self) -> bool {
        self.code == *b"??"
    }

    pub fn is_unmerged(&self) -> bool {
        self.code.contains(&b'U') || matches!(&self.code, b"AA" | b"DD")
    }
}

impl Checkout {
    /// Lists every changed and untracked file, and what is ignored. Changes inside submodules are left out.
    pub(crate) fn status(&self, format: &str) -> Command {
        let status = self.git(["-c", "core.fsmonitor=false", "status", format, "-z", "--no-renames"]);
        let status = status.args(["--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty"]);
        status.env("GIT_WORK_TREE", &self.path)
    }

    pub(crate) async fn changes(&self) -> Result<Vec<Change>> {
        let output = self.status("--porcelain").bytes().await?;
        let change =
            |line: &[u8]| Some(Change { code: *line.first_chunk()?, path: platform::path(line.get(3..)?).into() });
        Ok(fields(&output).filter_map(change).collect())
    }

    /// Git calls a file modified when its size is not the one in the index, even if a filter would undo the change.
    pub(crate) async fn shows_changes_by_size_alone(&self) -> Result<bool> {
        let diff = ["-c", "diff.autoRefreshIndex=true", "diff", "--name-only", "-z", "--ignore-submodules"];
        let by_content: HashSet<_> = self.git_on(&self.index(), diff).paths().await?.into_iter().collect();
        Ok(self.changes().await?.iter().any(|change| change.code[1] == b'M' && !by_content.contains(&change.path)))
    }

    pub async fn has_conflicts(&self) -> Result<bool> {
        Ok(self.changes().await?.iter().any(Change::is_unmerged))
    }

    /// The files that are neither tracked nor ignored.
    pub async fn untracked(&self) -> Result<Vec<PathBuf>> {
        self.git(["ls-files", "-z", "--others", "--exclude-standard"]).paths().await
    }

    /// The git operation that is waiting to be continued.
    pub(crate) async fn unfinished(&self) -> Result<Option<&'static str>> {
        const SIGNS: [(&str, &str); 7] = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("BISECT_LOG", "bisect"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
            ("sequencer", "cherry-pick"),
            ("MERGE_HEAD", "merge"),
        ];
        self.read(|repository| {
            let shows = |sign: &str| repository.path().join(sign).exists() || repository.find_reference(sign).is_ok();
            Ok(SIGNS.into_iter().find(|(sign, _)| shows(sign)).map(|(_, operation)| operation))
        })
        .await
    }
}
