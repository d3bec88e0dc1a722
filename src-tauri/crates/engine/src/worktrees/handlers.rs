use coppice_api::worktrees::*;
use coppice_api::{ApiResult, Empty, Handle};

use super::NewWorktree;
use super::gc::Scope;
use crate::Call;

impl Handle<WorktreesCreate> for Call {
    async fn handle(
        &self,
        WorktreesCreate { repo_root, name, base_ref, branch }: WorktreesCreate,
    ) -> ApiResult<Worktree> {
        let place = self.engine.locate(&repo_root).await?;
        let new = NewWorktree { place, name, name_hint: String::new(), base_ref, branch, commit: None, owner: None };
        let worktree = self.engine.create_worktree(new).await?;
        self.engine.set_up_or_tell(&worktree).await;
        Ok(worktree)
    }
}

impl Handle<WorktreesList> for Call {
    async fn handle(&self, _: WorktreesList) -> ApiResult<Worktrees> {
        self.engine.worktrees_recovered().await;
        self.engine.store.read(|db| Ok(Worktrees { worktrees: db.listed_worktrees()? })).await
    }
}

impl Handle<WorktreesAdopt> for Call {
    async fn handle(&self, WorktreesAdopt { path, base_ref }: WorktreesAdopt) -> ApiResult<Worktree> {
        self.engine.adopt_worktree(&path, base_ref).await
    }
}

impl Handle<WorktreesBase> for Call {
    async fn handle(&self, WorktreesBase { repo_root, base_ref }: WorktreesBase) -> ApiResult<Base> {
        let (_, checkout) = self.engine.open(self.engine.locate(&repo_root).await?.in_repository()?);
        Ok(checkout.base(base_ref).await?)
    }
}

impl Handle<WorktreesRemove> for Call {
    async fn handle(&self, WorktreesRemove { id }: WorktreesRemove) -> ApiResult<WorktreeRemoved> {
        let archived = self.engine.archive_worktree(&id).await?;
        Ok(WorktreeRemoved {
            removed: archived.preserved_reason.is_none(),
            snapshot_ref: archived.worktree.snapshot_ref,
            preserved_reason: archived.preserved_reason,
            dropped: Some(archived.dropped).filter(|dropped| !dropped.is_empty()),
        })
    }
}

impl Handle<WorktreesRestore> for Call {
    async fn handle(&self, WorktreesRestore { id }: WorktreesRestore) -> ApiResult<Worktree> {
        self.engine.restore_held(self.engine.hold_listed(&id).await?).await
    }
}

impl Handle<WorktreesRepair> for Call {
    async fn handle(&self, WorktreesRepair { id, repo_root }: WorktreesRepair) -> ApiResult<Worktree> {
        self.engine.repair_worktree(&id, repo_root.as_deref()).await
    }
}

impl Handle<WorktreesUsage> for Call {
    async fn handle(&self, _: WorktreesUsage) -> ApiResult<ArchiveUsage> {
        Ok(ArchiveUsage { archives: self.engine.archive_sizes().await? })
    }
}

impl Handle<WorktreesPurge> for Call {
    async fn handle(&self, WorktreesPurge { id }: WorktreesPurge) -> ApiResult<Empty> {
        self.engine.purge_worktree(&id).await.map(|()| Empty {})
    }
}

impl Handle<WorktreesGc> for Call {
    async fn handle(&self, _: WorktreesGc) -> ApiResult<Collected> {
        self.engine.collect(Scope::Everything).await
    }
}

impl Handle<WorktreesPreviewMerge> for Call {
    async fn handle(&self, WorktreesPreviewMerge { id, into }: WorktreesPreviewMerge) -> ApiResult<MergePreview> {
        self.engine.preview_merge(&id, into).await
    }
}

impl Handle<WorktreesMerge> for Call {
    async fn handle(&self, params: WorktreesMerge) -> ApiResult<MergeOutcome> {
        self.engine.merge_worktree(params).await
    }
}

impl Handle<WorktreesUndoMerge> for Call {
    async fn handle(&self, WorktreesUndoMerge { id }: WorktreesUndoMerge) -> ApiResult<MergeUndone> {
        self.engine.undo_merge(&id).await
    }
}
