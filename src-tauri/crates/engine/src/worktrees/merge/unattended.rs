//! Merges for a worker that nobody watches, and that may be unable to run git.

use coppice_api::worktrees::{MergeCheck, MergeOutcome, WorktreesMerge};
use coppice_api::{ApiError, ApiResult, Code, WorktreeId};
use coppice_git::merge::Merger;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::Job;
use crate::Engine;
use crate::lifecycle::quitting;

impl Engine {
    /// What the worker can mend is `Conflict` or `CheckFailed`, and what only the user can is `Blocked`.
    /// Dropping it ends the wait for its turn, or its check; the target then stays, unless it had begun to move.
    pub(crate) async fn merge_unattended(
        &self,
        id: &WorktreeId,
        into: &str,
        check: Option<String>,
        message: &str,
    ) -> ApiResult<MergeOutcome> {
        let (into, message) = (Some(into.to_owned()), Some(message.to_owned()));
        let params =
            WorktreesMerge { id: id.clone(), into, strategy: None, check: check.map(MergeCheck::Command), message };
        let (engine, given_up) = (self.clone(), CancellationToken::new());
        let _when_dropped = given_up.clone().drop_guard();
        self.to_its_end(async move { Box::pin(engine.queue_merge(params, Some(given_up))).await }).await
    }

    /// Merges `branch` into the worktree, and gives the files that are left with conflict markers.
    pub(crate) async fn bring_in(&self, id: &WorktreeId, branch: &str) -> ApiResult<Vec<String>> {
        let (engine, id, branch) = (self.clone(), id.clone(), branch.to_owned());
        self.to_its_end(async move {
            let held = engine.hold_sound(&id).await?;
            let files = Merger::new(&held.repository).await?.unattended().catch_up(&held.checkout(), &branch).await?;
            Ok(files.iter().map(|file| file.to_string_lossy().into_owned()).collect())
        })
        .await
    }

    /// Git that is cut off leaves its locks behind, so `work` goes on even if its caller is dropped.
    async fn to_its_end<T: Send + 'static>(
        &self,
        work: impl Future<Output = ApiResult<T>> + Send + 'static,
    ) -> ApiResult<T> {
        let ((sender, result), work) = (oneshot::channel(), Box::pin(work));
        self.spawn(async move { drop(sender.send(work.await)) });
        result.await.unwrap_or_else(|_| Err(quitting()))
    }
}

impl Job<'_> {
    pub async fn unless_given_up<T>(&self, work: impl Future<Output = T>) -> ApiResult<T> {
        let Some(given_up) = &self.unattended else { return Ok(work.await) };
        given_up
            .run_until_cancelled(work)
            .await
            .ok_or_else(|| ApiError::new(Code::InvalidState, "The merge was given up."))
    }
}
