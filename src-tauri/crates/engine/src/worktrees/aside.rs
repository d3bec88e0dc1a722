//! The private folder beside the worktrees. It is on their file system, so whatever goes there goes by rename.

use std::path::{Path, PathBuf};

use coppice_api::worktrees::Worktree;
use coppice_api::{ApiError, ApiResult};
use coppice_git::{blocking, folders};

use super::locks::Lock;
use crate::Engine;

const NAME: &str = ".aside";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Aside {
    pub worktree_dir: PathBuf,
}

impl Aside {
    /// It follows the worktree rather than the setting, which may have changed since.
    pub fn of(worktree: &Worktree) -> Self {
        Self { worktree_dir: worktree.path.ancestors().nth(2).unwrap_or(&worktree.path).to_owned() }
    }

    pub fn archives(&self) -> PathBuf {
        self.part("archives")
    }

    pub fn spares(&self) -> PathBuf {
        self.part("spares")
    }

    /// Where a worktree's folder is begun, under its id.
    pub fn staging(&self) -> PathBuf {
        self.part("staging")
    }

    pub fn trash(&self) -> PathBuf {
        self.part("trash")
    }

    pub fn has_leftovers(&self) -> bool {
        [self.staging(), self.trash()].iter().any(|part| !folders::children(part).is_empty())
    }

    /// Makes a folder under one of the parts, through no symlink.
    pub fn make(&self, folder: PathBuf) -> ApiResult<PathBuf> {
        let private = folders::make_private(&self.worktree_dir, NAME)?;
        Ok(folders::make_inside(&private, folder.strip_prefix(&private).map_err(ApiError::runtime)?)?)
    }

    fn part(&self, name: &str) -> PathBuf {
        self.worktree_dir.join(NAME).join(name)
    }
}

impl Engine {
    /// Where new worktrees go.
    pub(super) fn aside(&self) -> ApiResult<Aside> {
        Ok(Aside { worktree_dir: folders::make_canonical(&self.config()?.worktree_dir)? })
    }

    /// Takes `path` away at once, and deletes it in the background.
    pub(super) fn throw_away(&self, aside: &Aside, path: &Path) -> ApiResult<()> {
        if !folders::exists(path) || !path.parent().is_some_and(folders::is_real) {
            return Ok(());
        }
        let trashed = aside.make(aside.trash())?.join(uuid::Uuid::new_v4().to_string());
        let guard = self.worktrees.locks.try_take(Lock::Trash(trashed.clone()));
        folders::rename(path, &trashed)?;
        self.spawn(async move {
            delete(trashed).await;
            drop(guard);
        });
        Ok(())
    }

    /// Gives the number of things that an earlier engine left there.
    pub(super) async fn empty_trash(&self, aside: &Aside) -> u32 {
        let mut left_over = 0;
        for trashed in folders::children(&aside.trash()) {
            let _guard = self.worktrees.locks.take(Lock::Trash(trashed.clone())).await;
            left_over += u32::from(folders::exists(&trashed) && delete(trashed).await);
        }
        left_over
    }
}

async fn delete(path: PathBuf) -> bool {
    blocking(move || folders::delete(&path)).await.inspect_err(|error| tracing::warn!(%error, "trash was left")).is_ok()
}
