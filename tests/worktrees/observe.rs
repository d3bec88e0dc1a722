//! All that a user can see of a worktree, to compare before and after.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::world::{Tree, World};

const ASK_GIT: &str = "
    export GIT_OPTIONAL_LOCKS=0
    git status --porcelain=v2 --ignored --untracked-files=all
    git diff --cached --binary
    git diff --binary
    git ls-files --stage -v --resolve-undo
    git rev-parse --quiet --verify HEAD || true";

#[derive(Debug, PartialEq)]
pub struct State {
    pub files: BTreeMap<PathBuf, String>,
    pub git: String,
}

/// The mode and content of everything under `top`, but for the files of git's own.
pub fn files(top: &Path) -> BTreeMap<PathBuf, String> {
    let (mut found, mut waiting) = (BTreeMap::new(), vec![top.to_owned()]);
    while let Some(path) = waiting.pop() {
        let metadata = path.symlink_metadata().unwrap();
        let content = if metadata.is_dir() {
            let inside = path.read_dir().unwrap().map(|entry| entry.unwrap().path());
            waiting.extend(inside.filter(|path| !path.ends_with(".git")));
            String::new()
        } else if metadata.is_symlink() {
            format!("{:?}", path.read_link().unwrap())
        } else if metadata.is_file() {
            fs::read(&path).unwrap().escape_ascii().to_string()
        } else {
            String::new()
        };
        let mode = metadata.permissions().mode();
        found.insert(path.strip_prefix(top).unwrap().to_owned(), format!("{mode:o} {content}"));
    }
    found
}

impl World {
    pub fn observe(&self, path: &Path) -> State {
        State { files: files(path), git: self.sh(path, ASK_GIT) }
    }

    pub fn prune_everything(&self, repo: &Path) {
        self.sh(repo, "git reflog expire --expire=now --all; git gc --quiet --prune=now");
    }

    /// Archives and restores twice, with git pruning all it can meanwhile: once whole, and once shrunk by gc.
    pub fn assert_comes_back(&self, tree: &Tree) {
        let in_words = || self.sh(&tree.path, "git --no-optional-locks status");
        let before = (self.observe(&tree.path), in_words());
        for shrunk in [false, true] {
            self.archive(tree);
            self.prune_everything(&tree.repo);
            if shrunk {
                self.gc();
                self.prune_everything(&tree.repo);
            }
            self.restore(tree);
            assert_eq!((self.observe(&tree.path), in_words()), before, "shrunk by gc: {shrunk}");
            self.sh(&tree.path, "git fsck --no-dangling");
        }
    }

    /// Whether any object of the repository, reachable or not, holds `text`.
    pub fn objects_hold(&self, repo: &Path, text: &str) -> bool {
        self.sh(repo, "git cat-file --batch-all-objects --batch").contains(text)
    }
}
