//! Where a session's files are, and where they are recorded.

use std::path::{Path, PathBuf};

use coppice_api::sessions::Session;
use coppice_api::worktrees::Worktree;
use coppice_api::{ApiError, ApiResult, Code, WorktreeId};
use coppice_git::Recorder;
use coppice_store::worktrees::{Stage, StoredWorktree};
use sha2::{Digest, Sha256};

use super::locks::Guard;
use crate::Engine;

#[derive(Clone)]
pub(crate) struct Site {
    pub recorder: Recorder,
    pub worktree: Option<Worktree>,
    /// The work is what these lack: the base, and what a squash or rebase has taken into it.
    pub bases: Vec<String>,
}

impl Site {
    pub fn top(&self) -> &Path {
        &self.recorder.checkout().path
    }

    /// Coppice made it, so its branch and index are no part of the user's own checkout.
    pub fn managed(&self) -> Option<&Worktree> {
        self.worktree.as_ref().filter(|worktree| worktree.adopted.is_none())
    }
}

impl Engine {
    pub(super) fn recordings_of(&self, id: &WorktreeId) -> PathBuf {
        self.home.join("checkpoints").join(id.as_str())
    }

    /// The record names the git folder, since an agent can edit the `.git` file that points to it.
    pub(crate) fn site_of_worktree(&self, stored: StoredWorktree) -> ApiResult<Site> {
        let StoredWorktree { record, stage, common_dir, git_dir, merge, .. } = stored;
        if stage != Stage::Live {
            return Err(ApiError::new(Code::InvalidState, format!("The worktree {} is archived.", record.name))
                .next_step("Restore it first."));
        }
        let checkout = self.repository(&record.repo_root, &common_dir).beside(git_dir, record.path.clone());
        let taken = merge.filter(|merge| merge.reverted_by.is_none()).map(|merge| merge.source);
        Ok(Site {
            recorder: Recorder::of_checkout(checkout, common_dir, self.recordings_of(&record.id)),
            bases: [record.base_ref.clone()].into_iter().chain(taken).collect(),
            worktree: Some(record),
        })
    }

    pub(crate) async fn site_of(&self, session: &Session) -> ApiResult<Site> {
        if let Some(worktree) = &session.worktree {
            return self.site_of_worktree(self.stored_worktree(&worktree.id).await?);
        }
        self.site_at(&session.spawned_cwd).await
    }

    pub(crate) async fn site_at(&self, cwd: &Path) -> ApiResult<Site> {
        let place = self.locate(cwd).await?;
        let digest = Sha256::new().chain_update(place.checkout.as_os_str().as_encoded_bytes());
        let name = hex::encode(&digest.chain_update([u8::from(place.location.is_some())]).finalize()[..8]);
        let folder = self.home.join("checkpoints").join(name);
        let recorder = match &place.location {
            Some(location) => Recorder::of_checkout(self.open(location).1, location.common_dir.clone(), folder),
            None => Recorder::of_folder(self.runner_for(&place.root).clone(), place.cwd, folder),
        };
        Ok(Site { recorder, worktree: None, bases: Vec::new() })
    }

    /// Keeps an archive, a merge or another such change from the files until it is dropped.
    pub(crate) async fn hold_site(&self, site: &Site) -> ApiResult<Guard> {
        let Some(worktree) = &site.worktree else {
            return Ok(self.worktrees.locks.take(super::locks::Lock::Folder(site.top().to_owned())).await);
        };
        Ok(self.hold_sound(&worktree.id).await?.guard)
    }
}
