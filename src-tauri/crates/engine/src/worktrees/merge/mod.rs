//! The merge queue: commit, compute, check, and only then advance the target.

mod checks;
mod job;
mod target;
mod unattended;
mod undo;
mod upkeep;

use coppice_api::worktrees::{MergeOutcome, MergePreview, MergeStage, MergeStatus, WorktreeEvent, WorktreesMerge};
use coppice_api::{ApiError, ApiResult, Code, WorktreeId};
use coppice_git::merge::{Merger, Stop};
use tokio_util::sync::CancellationToken;

use self::job::Job;
pub(crate) use self::upkeep::Pushed;
use super::locks::Lock;
use super::scripts::Ran;
use crate::Engine;

/// What ends a merge early.
enum Halt {
    Stopped(Stop),
    CheckFailed(Ran),
    /// Something in the worktree that an unattended agent has to mend.
    Unfit {
        reason: String,
        files: Vec<String>,
    },
    Error(ApiError),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<ApiError> for Halt {
    fn from(error: ApiError) -> Self {
        Self::Error(error)
    }
}

impl From<coppice_git::Error> for Halt {
    fn from(error: coppice_git::Error) -> Self {
        Self::Error(error.into())
    }
}

impl Engine {
    async fn job(&self, id: &WorktreeId, into: Option<String>) -> ApiResult<Job<'_>> {
        let held = self.hold_sound(id).await?;
        let (repository, base) = (held.repository.clone(), held.stored.record.base_ref.clone());
        // A worktree made from `origin/main` goes into `main`.
        let local = base.split_once('/').map(|(_, name)| name.to_owned()).filter(|_| into.is_none());
        let mut into = into.unwrap_or(base.clone());
        if let Some(local) = local
            && repository.remote_branch(&local).await? == Some(base)
        {
            into = local;
        }
        if repository.tip(&into).await?.is_none() || held.checkout().current_branch().await?.as_ref() == Some(&into) {
            return Err(ApiError::new(
                Code::InvalidParams,
                format!("{into:?} is not another local branch to merge into."),
            )
            .next_step("Name the branch with `into`."));
        }
        Ok(Job { engine: self, stored: held.stored, repository, into, unattended: None })
    }

    pub(super) async fn preview_merge(&self, id: &WorktreeId, into: Option<String>) -> ApiResult<MergePreview> {
        let job = self.job(id, into).await?;
        let (merger, target) = (Merger::new(&job.repository).await?, job.target().await?);
        let checkout = job.repository.beside(job.stored.git_dir.clone(), job.stored.record.path.clone());
        let earlier = job.earlier_merge(&target).await?.filter(|merge| merge.reverted_by.is_none());
        let taken = earlier.map(|merge| merge.source.as_str());
        let files = merger.preview(&checkout, &target, taken).await?;
        let commits = merger.subjects(&target, &checkout.head().await?, taken).await?.len() as u32;
        let check = self.project_commands(&job.stored.record.repo_root).await?.check;
        Ok(MergePreview { into: job.into, commits, files, check })
    }

    pub(super) async fn merge_worktree(&self, params: WorktreesMerge) -> ApiResult<MergeOutcome> {
        self.queue_merge(params, None).await
    }

    async fn queue_merge(
        &self,
        params: WorktreesMerge,
        unattended: Option<CancellationToken>,
    ) -> ApiResult<MergeOutcome> {
        let mut job = Job { unattended, ..self.job(&params.id, params.into.clone()).await? };
        let check = job.check_command(params.check.clone()).await?;
        job.announce(MergeStage::Queued);
        let turn = self.worktrees.locks.take(Lock::MergeQueue(job.stored.common_dir.clone(), job.into.clone()));
        let turn = job.unless_given_up(turn).await;
        let merged = match &turn {
            Ok(_) => Box::pin(job.run(&params, check.as_deref())).await,
            Err(given_up) => Err(given_up.clone().into()),
        };
        let outcome = outcome(job.into, merged);
        let ended =
            WorktreeEvent::MergeEnded { id: params.id, status: outcome.as_ref().ok().map(|outcome| outcome.status) };
        self.announce_worktree(ended).await?;
        outcome
    }

    fn announce_worktree(&self, event: WorktreeEvent) -> impl Future<Output = ApiResult<()>> + use<> {
        self.store.write_unsynced(move |tx| {
            tx.record_worktree(event);
            Ok(())
        })
    }
}

fn outcome(into: String, merged: Result<String, Halt>) -> ApiResult<MergeOutcome> {
    let blank =
        MergeOutcome { status: MergeStatus::Blocked, into, commit: None, files: None, reason: None, output: None };
    let (status, reason, files) = match merged {
        Ok(commit) => return Ok(MergeOutcome { status: MergeStatus::Merged, commit: Some(commit), ..blank }),
        Err(Halt::Error(error)) => return Err(error),
        Err(Halt::Stopped(Stop::Failed(error))) => return Err(error.into()),
        Err(Halt::CheckFailed(Ran { failure, output, .. })) => {
            return Ok(MergeOutcome {
                status: MergeStatus::CheckFailed,
                reason: failure,
                output: Some(output),
                ..blank
            });
        }
        Err(Halt::Stopped(Stop::Conflict { files })) => {
            (MergeStatus::Conflict, format!("The changes conflict with {}.", blank.into), files)
        }
        Err(Halt::Unfit { reason, files }) => (MergeStatus::Conflict, reason, files),
        Err(Halt::Stopped(Stop::Blocked { reason, files })) => (MergeStatus::Blocked, reason, files),
        Err(Halt::Stopped(Stop::TargetMoved)) => {
            (MergeStatus::Blocked, format!("{} moved meanwhile.", blank.into), vec![])
        }
    };
    Ok(MergeOutcome { status, reason: Some(reason), files: Some(files).filter(|files| !files.is_empty()), ..blank })
}
