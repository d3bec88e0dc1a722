//! The only code that destroys a worktree. Unless the user asked for a purge, it first proves that nothing is lost.

use coppice_api::worktrees::ArchiveSize;
use coppice_api::{ApiError, ApiResult, Code, SessionKey, WorktreeId};
use coppice_git::folders;
use coppice_store::worktrees::Stage;

use super::held::Held;
use crate::{Engine, fail_point};

impl Engine {
    pub(super) async fn purge_worktree(&self, id: &WorktreeId) -> ApiResult<()> {
        let mut held = self.hold_listed(id).await?;
        if held.stored.stage == Stage::Live {
            // Neither the user's own worktree nor one whose repository is gone can be archived first.
            if held.stored.record.adopted.is_none() && held.repository.exists() {
                return Err(ApiError::new(Code::InvalidState, "Only an archived worktree can be purged.")
                    .next_step("Archive it first, with `coppice worktree rm`."));
            }
            held.ensure_unused().await?;
        }
        held.purge().await
    }

    /// Clears up after a start that failed. A worktree that holds anything unique is archived instead.
    pub(crate) async fn discard_worktrees_of(&self, owner: &SessionKey) -> ApiResult<()> {
        let key = owner.clone();
        for stored in self.store.read(move |db| Ok(db.worktrees_owned_by(&key)?)).await? {
            let mut held = match self.hold(&stored.record.id).await {
                Ok(held) if held.stored.stage == Stage::Live => held,
                Err(error) if error.code != Code::NotFound => return Err(error),
                _ => continue,
            };
            held.abandoned_by = Some(owner.clone());
            if !held.is_untouched().await.unwrap_or(false) {
                held.put_away().await?;
            } else if held.tear_down().await.err().is_none_or(|error| error.code == Code::InvalidConfig) {
                held.purge().await?;
            }
        }
        Ok(())
    }

    pub(super) async fn archive_sizes(&self) -> ApiResult<Vec<ArchiveSize>> {
        let mut sizes = Vec::new();
        for stored in self.store.read(|db| Ok(db.worktrees()?)).await? {
            if stored.stage == Stage::Archived
                && let Ok(held) = self.hold(&stored.record.id).await
                && held.stored.stage == Stage::Archived
            {
                let archive = held.archive();
                let (bytes, unique) = tokio::join!(archive.disk_bytes(), held.holds_unique_work());
                sizes.push(ArchiveSize { id: stored.record.id, bytes: bytes?, unique: unique.unwrap_or(true) });
            }
        }
        Ok(sizes)
    }
}

impl Held<'_> {
    pub async fn purge(&mut self) -> ApiResult<()> {
        self.enter(Stage::Purging).await?;
        fail_point("purge.recorded");
        self.destroy().await
    }

    /// Removes whatever exists of a worktree that is `Creating` or `Purging`, and then its record.
    pub async fn destroy(&mut self) -> ApiResult<()> {
        if self.stored.record.adopted.is_none() {
            self.destroy_files_and_refs().await?;
        }
        let recordings = self.engine.recordings_of(self.id());
        coppice_git::blocking(move || folders::delete(&recordings)).await?;
        let stored = &mut self.stored;
        (stored.stage, stored.archived, stored.review_at, stored.made_branch_at) = (Stage::Purged, None, None, None);
        (stored.record.snapshot_ref, stored.record.merged, stored.merge) = (None, None, None);
        let (stored, abandoned_by) = (stored.clone(), self.abandoned_by.clone());
        let forget = self.engine.store.write(move |tx| {
            let mut sessions = tx.sessions_in_worktree(&stored.record.id)?;
            sessions.retain(|session| Some(&session.key) != abandoned_by.as_ref());
            // A session that is restored asks for its worktree to be made again.
            if !sessions.is_empty() && stored.record.adopted.is_none() {
                return Ok(tx.save_worktree(&stored)?);
            }
            for session in sessions {
                tx.update_session(&session.key, |stored| stored.session.worktree = None)?;
            }
            Ok(tx.erase_worktree(&stored.record.id)?)
        });
        forget.await
    }

    async fn destroy_files_and_refs(&self) -> ApiResult<()> {
        let (archive, aside, record) = (self.archive(), self.aside(), &self.stored.record);
        // Someone else's folder may have taken the path since, so it must name this worktree.
        let named = archive.live.linked_to().is_some_and(|git_dir| git_dir.ends_with(record.id.as_str()));
        let was_live = record.removed_at.is_none();
        if was_live && folders::is_real(&record.path) && std::fs::remove_dir(&record.path).is_err() && named {
            self.engine.throw_away(&aside, &record.path)?;
        }
        self.engine.throw_away(&aside, &archive.folder)?;
        self.engine.throw_away(&aside, &aside.staging().join(record.id.as_str()))?;
        if !self.repository.exists() {
            return Ok(());
        }
        self.repository.unregister(&archive.live).await?;
        self.repository.unregister(&archive.aside).await?;
        fail_point("purge.emptied");
        // Whatever stopped the creation may stop these too, and a ref that stays does no harm.
        let _ = archive.unpin().await;
        let _ = self.repository.drop_kept(record.id.as_str()).await;
        if let Some(commit) = &self.stored.made_branch_at
            && self.repository.holders_of(&record.branch).await.is_ok_and(|holders| holders.is_empty())
        {
            let _ = self.repository.delete_branch(&record.branch, commit).await;
        }
        Ok(())
    }

    async fn is_untouched(&self) -> ApiResult<bool> {
        self.ensure_removable().await?;
        let (checkout, record) = (self.checkout(), &self.stored.record);
        let on_own_branch = checkout.current_branch().await?.as_ref() == Some(&record.branch);
        let unmoved = match &self.stored.made_branch_at {
            Some(made_at) => checkout.head().await? == *made_at,
            None => true,
        };
        Ok(self.problem().is_none()
            && on_own_branch
            && unmoved
            && !checkout.holds_unique_files(&record.repo_root).await?)
    }

    pub async fn archive_holds_unique_files(&self) -> ApiResult<bool> {
        match self.stored.archived.as_ref().and_then(|archived| archived.unique_files) {
            Some(known) => Ok(known),
            None => Ok(self.archive().holds_unique_files().await?),
        }
    }

    /// Whether an archive has files or commits that are nowhere else. Its own branch does not count as elsewhere.
    pub async fn holds_unique_work(&self) -> ApiResult<bool> {
        let snapshot = self.snapshot()?;
        let squashed = self.stored.merge.as_ref().filter(|merge| merge.reverted_by.is_none());
        let own_branch = self.stored.made_branch_at.as_ref().map(|_| self.stored.record.branch.as_str());
        let mut commits: Vec<String> = snapshot.head.into_iter().chain(snapshot.own.map(|own| own.commit)).collect();
        commits.dedup();
        for commit in &commits {
            let commit = squashed.filter(|merge| merge.source == *commit).map_or(commit, |merge| &merge.merged.commit);
            if !self.repository.is_kept_elsewhere(commit, own_branch).await? {
                return Ok(true);
            }
        }
        self.archive_holds_unique_files().await
    }
}
