//! Decides whether a checkout holds anything that exists nowhere else. In doubt, it does.

use std::path::Path;

use super::rebuildable::rebuildable_around;
use crate::command::{Run, index_entries};
use crate::{Checkout, Result, blocking, folders};

impl Checkout {
    /// Uncommitted work, ignored files that `original` does not have too, or work inside a submodule.
    pub async fn holds_unique_files(&self, original: &Path) -> Result<bool> {
        let listing = self.git(["ls-files", "-z", "--stage", "-v"]).env("GIT_WORK_TREE", &self.path).bytes();
        let (changes, listing, unfinished) = tokio::try_join!(self.changes(), listing, self.unfinished())?;
        if unfinished.is_some() || changes.iter().any(|change| !change.is_ignored()) {
            return Ok(true);
        }
        if !changes.is_empty() && self.ignores_a_repository().await? {
            return Ok(true);
        }
        let submodules = self.submodules();
        for (words, path) in index_entries(&listing) {
            // Status says nothing of a file that git is told to overlook, nor of a repository that is no submodule.
            let unseen = match words[..] {
                [_, "160000", ..] => {
                    let folder = self.path.join(path);
                    !folders::children(&folder).is_empty() && submodules.iter().all(|known| known.path != folder)
                }
                [flag, ..] => flag != "H" && folders::exists(&self.path.join(path)),
                [] => false,
            };
            if unseen {
                return Ok(true);
            }
        }
        for submodule in submodules {
            let original = original.join(submodule.path.strip_prefix(&self.path).unwrap_or(Path::new("")));
            let unpushed = ["HEAD", "--branches", "--glob=refs/stash*", "--not", "--remotes", "--tags"];
            let commits = submodule.git(["rev-list", "-1"]).args(unpushed).env("GIT_WORK_TREE", &submodule.path);
            if !commits.bytes().await?.is_empty() || Box::pin(submodule.holds_unique_files(&original)).await? {
                return Ok(true);
            }
        }
        let (top, original) = (self.path.clone(), original.to_owned());
        blocking(move || {
            let mut kept = changes.iter().filter(|ignored| rebuildable_around(&top, &ignored.path).is_none());
            Ok(kept.any(|ignored| !is_copy(&top.join(&ignored.path), &original.join(&ignored.path))))
        })
        .await
    }
}

fn is_copy(path: &Path, original: &Path) -> bool {
    const LARGEST_COMPARED: u64 = 16 << 20;
    let (Ok(ours), Ok(theirs)) = (path.symlink_metadata(), original.symlink_metadata()) else { return false };
    if ours.is_dir() {
        let copied = |entry: std::fs::DirEntry| is_copy(&entry.path(), &original.join(entry.file_name()));
        return path.read_dir().is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(copied)));
    }
    if ours.is_symlink() {
        return path.read_link().ok() == original.read_link().ok();
    }
    let comparable = ours.is_file() && theirs.is_file() && ours.len() == theirs.len() && ours.len() <= LARGEST_COMPARED;
    comparable && std::fs::read(path).is_ok_and(|bytes| std::fs::read(original).is_ok_and(|theirs| theirs == bytes))
}
