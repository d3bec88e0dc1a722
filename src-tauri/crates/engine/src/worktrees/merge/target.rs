//! A move of the target is recorded first, so that a merge which a crash let through can still be undone.

use coppice_api::ApiResult;
use coppice_git::merge::Stop;
use coppice_store::worktrees::{Merge, Merging};

use super::Halt;
use crate::fail_point;
use crate::worktrees::held::Held;

impl Held<'_> {
    /// Records that the target is about to move to `commit`, moves it, and records where it is.
    pub(super) async fn moving(
        &mut self,
        into: &str,
        commit: &str,
        then: Option<Merge>,
        movement: impl Future<Output = Result<(), Stop>>,
    ) -> Result<(), Halt> {
        let from = self.repository.tip(into).await?.unwrap_or_default();
        self.stored.merging = Some(Merging { into: into.to_owned(), from, commit: commit.to_owned(), then });
        self.save().await?;
        fail_point("merge.recorded");
        let moved = movement.await;
        fail_point("merge.advanced");
        self.end_merging(moved.is_ok()).await?;
        Ok(moved?)
    }

    pub async fn settle_merge(&mut self) -> ApiResult<()> {
        let Some(Merging { into, from, commit, .. }) = &self.stored.merging else { return Ok(()) };
        let tip = self.repository.tip(into).await.ok().flatten().unwrap_or_else(|| from.clone());
        let has = async |commit| self.repository.contains(&tip, commit).await.unwrap_or(false);
        let backwards = self.repository.contains(from, commit).await.unwrap_or(false);
        let moved = if backwards { !has(from).await } else { has(commit).await };
        self.end_merging(moved).await
    }

    async fn end_merging(&mut self, moved: bool) -> ApiResult<()> {
        if let Some(Merging { then, .. }) = self.stored.merging.take().filter(|_| moved) {
            self.stored.record.merged =
                then.clone().filter(|merge| merge.reverted_by.is_none()).map(|merge| merge.merged);
            self.stored.merge = then;
        }
        self.save().await
    }
}
