//! A worktree's uncommitted work: shown before a merge, and committed by it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use coppice_api::worktrees::{FileChange, MergeFile};

use super::catch_up::has_markers;
use super::{Merger, Result, Stop};
use crate::command::{Run, fields};
use crate::repository::copy_index;
use crate::status::Change;
use crate::{Checkout, Error, folders, platform};

const COMMIT_LIMIT: Duration = Duration::from_secs(30 * 60);

impl Merger<'_> {
    /// Commits the worktree's work, with the user's hooks. If they refuse, the index is as it was.
    pub async fn commit_outstanding(&self, worktree: &Checkout, message: &str) -> Result<()> {
        let (changes, unfinished) = tokio::try_join!(self.outstanding(worktree), worktree.unfinished())?;
        let unmerged = changes.iter().filter(|change| change.is_unmerged()).map(|change| &change.path);
        if self.attended {
            // An agent in a sandbox can edit a file, and cannot stage it.
            let changed_at = |file: PathBuf| file.symlink_metadata().ok().map(|found| platform::changed_at(&found));
            let began_at = changed_at(worktree.git_dir.join("MERGE_HEAD"));
            let is_resolved = |file: PathBuf| began_at.is_some() && !has_markers(&file) && changed_at(file) > began_at;
            let unresolved = unmerged.filter(|file| !is_resolved(worktree.path.join(file)));
            refuse(unresolved, "The worktree has unresolved conflicts. Resolve them first.")?;
        } else {
            refuse(
                unmerged.filter(|file| has_markers(&worktree.path.join(file))),
                "Files still have conflict markers.",
            )?;
        }
        let repositories = changes.iter().map(|change| &change.path).filter(|path| platform::names_folder(path));
        refuse(repositories, "The worktree holds another repository. Ignore it, or add it as a submodule.")?;
        refuse(&edited_submodules(worktree).await?, "A submodule has uncommitted edits. Commit them there first.")?;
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
        let earlier_index = scratch.path().join("index");
        copy_index(&worktree.index(), &earlier_index).map_err(Error::from)?;
        stage(worktree, &changes).await?;
        if unfinished.is_none()
            && worktree
                .git(["diff-index", "--cached", "--quiet", "--ignore-submodules=dirty", "HEAD", "--"])
                .holds()
                .await?
        {
            return Ok(());
        }
        let commit = self.git(worktree).args(["commit", "--quiet", "--file=-"]).stdin(message);
        match commit.supervised().timeout(COMMIT_LIMIT).run().await {
            Err(Error::Refused(said)) => {
                folders::rename(&earlier_index, &worktree.index())?;
                Err(Stop::blocked(format!("The outstanding work could not be committed.\n{said}")))
            }
            committed => Ok(committed?),
        }
    }

    /// Copies of the user's own untracked files may hold secrets, so they are left out even where nothing ignores them.
    async fn outstanding(&self, worktree: &Checkout) -> crate::Result<Vec<Change>> {
        let (mut changes, included) = tokio::try_join!(worktree.changes(), self.repository.included())?;
        let included: HashSet<PathBuf> = included.into_iter().collect();
        changes.retain(|change| !(change.is_ignored() || change.is_untracked() && included.contains(&change.path)));
        Ok(changes)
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
        let (committed, changes) = tokio::try_join!(committed, self.outstanding(worktree))?;
        let committed: Vec<&[u8]> = fields(&committed).collect();
        let mut files = BTreeMap::new();
        for [code, path] in committed.as_chunks().0 {
            files.insert(platform::path(path), (change_of(code), false));
        }
        for change in &changes {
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

/// Unlike `git add`, this runs no git inside a submodule, whose config an agent can replace.
async fn stage(worktree: &Checkout, changes: &[Change]) -> crate::Result<()> {
    let unstaged = changes.iter().filter(|change| change.code[1] != b' ');
    let (deleted, rest): (Vec<_>, Vec<_>) =
        unstaged.partition(|change| change.code[1] == b'D' && !change.is_unmerged());
    for (changes, options) in [(deleted, &["--force-remove"][..]), (rest, &["--add", "--remove", "--replace"])] {
        let paths: Vec<u8> =
            changes.iter().flat_map(|change| [platform::bytes(&change.path), b"\0"].concat()).collect();
        worktree.git(["update-index"]).args(options).args(["-z", "--stdin"]).stdin(paths).run().await?;
    }
    Ok(())
}

async fn edited_submodules(worktree: &Checkout) -> crate::Result<Vec<PathBuf>> {
    let (mut waiting, mut edited) = (worktree.submodules(), Vec::new());
    while let Some(submodule) = waiting.pop() {
        if submodule.changes().await?.iter().any(|change| !change.is_ignored() && !change.is_untracked()) {
            edited.extend(submodule.path.strip_prefix(&worktree.path).map(Path::to_owned));
        }
        waiting.extend(submodule.submodules());
    }
    Ok(edited)
}

fn refuse<'a>(files: impl IntoIterator<Item = &'a PathBuf>, reason: &str) -> Result<()> {
    let files: Vec<String> = files.into_iter().map(|file| file.to_string_lossy().into_owned()).collect();
    if files.is_empty() { Ok(()) } else { Err(Stop::Blocked { reason: reason.to_owned(), files }) }
}
