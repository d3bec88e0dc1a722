//! The branch on which a run gathers its work. It has no worktree until the user opens it.

use std::path::Path;

use coppice_api::ApiResult;
use coppice_git::names::{self, Branches};

use super::Place;
use super::locks::Lock;
use crate::Engine;

impl Engine {
    /// Gives the new branch, and the name of its base.
    pub(crate) async fn create_run_branch(
        &self,
        place: &Place,
        hint: &str,
        base_ref: Option<String>,
    ) -> ApiResult<(String, String)> {
        let (repository, source) = self.open(place.in_repository()?);
        let _naming = self.worktrees.locks.take(Lock::RunBranch(repository.git_dir.clone())).await;
        let (base, branches) = tokio::try_join!(source.base(base_ref), repository.branches())?;
        let branch = Branches::new(branches).first_free(&format!("run-{}", names::from_prompt(hint)));
        repository.create_branch(&branch, &base.commit).await?;
        Ok((branch, base.base_ref))
    }

    /// Deletes the branch, unless it is checked out or has a commit of its own.
    pub(crate) async fn discard_run_branch(&self, root: &Path, branch: &str) {
        let discard = async {
            let (repository, _) = self.open(self.locate(root).await?.in_repository()?);
            if let Some(tip) = repository.tip(branch).await?
                && repository.holders_of(branch).await?.is_empty()
                && repository.is_kept_elsewhere(&tip, Some(branch)).await?
            {
                repository.delete_branch(branch, &tip).await?;
            }
            ApiResult::Ok(())
        };
        if let Err(error) = discard.await {
            tracing::warn!(%error, branch, "the branch of a run was kept");
        }
    }
}
