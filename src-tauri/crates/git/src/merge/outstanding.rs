//! A worktree's uncommitted work: shown before a merge, and committed by it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use coppice_api::worktrees::{FileChange, MergeFile};

use super::{Merger, Result, Stop};
use crate::command::{Run, fields};
use crate::status::Change;
use crate::{Checkout, Error, platform};

const COMMIT_LIMIT: Duration = Duration::from_secs(30 * 60);

impl Merger<'_> {
    /// Commits all that is not ignored, with the user's hooks. If they refuse, the index is as it was.
    pub async fn commit_outstanding(&self, worktree: &Checkout, message: &str) -> Result<()> {
        let (mut changes, unfinished) = tokio::try_join!(worktree.changes(), worktree.unfinished())?;
        changes.retain(|change| !change.is_ignored());
        let is_repository = |change: &Change| platform::bytes(&change.path).ends_with(b"/");
        refuse(&changes, Change::is_unmerged, "The worktree has unresolved conflicts. Resolve and stage them first.")?;
        refuse(&changes, is_repository, "The worktree holds another repository. Ignore it, or add it as a submodule.")?;
        match unfinished {
            None if changes.is_empty() => return Ok(()),
            None | Some("merge") => {}
            Some(operation) => {
                return Err(Stop::blocked(format!(
                    "A {operation} is under way in the worktree. Finish or abort it first."
                )));
            }
        }
        let scratch = tempfile::tempdir_in(&worktree.git_dir).map_err(Error::from)?;
        let index = scratch.path().join("index");
        copy_index(&worktree.index(), &index).map_err(Error::from)?;
        worktree.git_on(&index, ["add", "--all"]).run().await?;
        if unfinished.is_some()
            || !worktree.git_on(&index, ["diff-index", "--cached", "--quiet", "HEAD", "--"]).holds().await?
        {
            let commit = self.git(worktree).args(["commit", "--quiet", "--file=-"]).env("GIT_INDEX_FILE", &index);
            commit.stdin(message).supervised().timeout(COMMIT_LIMIT).run().await.map_err(|error| match error {
                Error::Refused(said) => Stop::blocked(format!("The outstanding work could not be committed.\n{said}")),
                error => error.into(),
            })?;
            worktree.git(["reset", "--quiet"]).run().await?;
        }
        Ok(())
    }

    /// The files that the worktree has changed since it parted from `target`.
    pub async fn preview(
        &self,
        worktree: &Checkout,
        target: &str,
        taken: Option<&str>,
    ) -> crate::Result<Vec<MergeFile>> {
        let base = worktree.git(["merge-base", "HEAD", target]).args(taken).line().await?;
        let committed = worktree.git(["diff-tree", "-r", "-z", "--name-status", &base, "HEAD", "--"]).bytes();
        let (committed, changes) = tokio::try_join!(committed, worktree.changes())?;
        let committed: Vec<&[u8]> = fields(&committed).collect();
        let mut files = BTreeMap::new();
        for pair in committed.chunks_exact(2) {
            files.insert(platform::path(pair[1]), (change_of(pair[0]), false));
        }
        for change in changes.iter().filter(|change| !change.is_ignored()) {
            match (files.remove(change.path.as_path()), change_of(&change.code)) {
                (Some((FileChange::Added, _)), FileChange::Deleted) => None,
                (Some((FileChange::Added, _)), _) => files.insert(&change.path, (FileChange::Added, true)),
                (Some(_), FileChange::Added) => files.insert(&change.path, (FileChange::Modified, true)),
                (_, now) => files.insert(&change.path, (now, true)),
            };
        }
        let mut files: Vec<MergeFile> = files
            .into_iter()
            .map(|(path, (change, uncommitted))| MergeFile { path: path.to_string_lossy().into(), change, uncommitted })
            .collect();
        files.sort_by_key(|file| (file.change != FileChange::Added, !file.uncommitted));
        Ok(files)
    }
}

fn change_of(code: &[u8]) -> FileChange {
    match code {
        code if code.contains(&b'D') => FileChange::Deleted,
        code if code.contains(&b'A') || code.contains(&b'?') => FileChange::Added,
        _ => FileChange::Modified,
    }
}

fn refuse(changes: &[Change], wrong: impl Fn(&Change) -> bool, reason: &str) -> Result<()> {
    let wrong = changes.iter().filter(|change| wrong(change));
    let files: Vec<String> = wrong.map(|change| change.path.to_string_lossy().into_owned()).collect();
    if files.is_empty() { Ok(()) } else { Err(Stop::Blocked { reason: reason.to_owned(), files }) }
}

/// Git compares the index's time with each file's, to notice an edit made in the same second as the checkout.
fn copy_index(from: &Path, to: &Path) -> std::io::Result<()> {
    fs_err::copy(from, to)?;
    std::fs::File::options().write(true).open(to)?.set_modified(fs_err::metadata(from)?.modified()?)
}
