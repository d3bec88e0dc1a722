//! What a worktree needs on the way to a merge: a commit, its base's news, a push, or its agent's help.

use coppice_api::chat::Sent;
use coppice_api::worktrees::{Committed, Updated, WorktreesAskToFix, WorktreesCommit, WorktreesUpdate};
use coppice_api::{ApiError, ApiResult, Code, Handle, WorktreeId};
use coppice_git::merge::{Merger, Stop};

use crate::sessions::messages::{quoted, tail};
use crate::worktrees::held::Held;
use crate::{Call, Engine};

/// A branch that is on its remote.
pub(crate) struct Pushed {
    pub root: std::path::PathBuf,
    pub branch: String,
    pub base: String,
    pub title: String,
    /// Of the commits that the base lacks.
    pub subjects: Vec<String>,
}

fn refusal(stop: Stop) -> ApiError {
    match stop {
        Stop::Failed(error) => error.into(),
        Stop::Blocked { reason, files } => {
            let named: String = files.iter().take(10).map(|file| format!("\n  {file}")).collect();
            ApiError::new(Code::InvalidState, reason + &named)
                .data("files", files)
                .next_step("Put that right, and try again.")
        }
        other => ApiError::runtime(other),
    }
}

impl Held<'_> {
    /// Gives the message.
    async fn commit(&self, message: Option<String>) -> ApiResult<String> {
        let message = self.title_unless(message).await?;
        Merger::new(&self.repository).await?.commit_outstanding(&self.checkout(), &message).await.map_err(refusal)?;
        Ok(message)
    }
}

impl Engine {
    async fn update_worktree(&self, id: &WorktreeId, from: Option<String>) -> ApiResult<Updated> {
        let job = self.job(id, from).await?;
        let held = self.hold_sound(id).await?;
        let (merger, checkout) = (Merger::new(&held.repository).await?, held.checkout());
        let commits = merger.subjects(&checkout.head().await?, &job.target().await?, None).await?.len() as u32;
        // Conflicts from an earlier update are only listed again.
        if commits > 0 && !checkout.has_conflicts().await? {
            held.commit(None).await?;
        }
        let conflicts = merger.unattended().catch_up(&checkout, &job.into).await?;
        let conflicts = conflicts.iter().map(|file| file.to_string_lossy().into_owned()).collect();
        Ok(Updated { from: job.into, commits, conflicts })
    }

    pub(crate) async fn push_worktree(&self, id: &WorktreeId, title: Option<String>) -> ApiResult<Pushed> {
        let job = self.job(id, None).await?;
        let held = self.hold_sound(id).await?;
        let title = held.commit(title).await?;
        let (checkout, repository) = (held.checkout(), held.repository.clone());
        drop(held);
        let branch = checkout.current_branch().await?.ok_or_else(|| {
            ApiError::new(Code::InvalidState, "The worktree is on no branch.").next_step("Run `git switch` there.")
        })?;
        let subjects =
            Merger::new(&repository).await?.subjects(&job.target().await?, &checkout.head().await?, None).await?;
        if subjects.is_empty() {
            return Err(ApiError::new(Code::InvalidState, format!("{} already has all of this work.", job.into))
                .next_step("Make a change first."));
        }
        repository.push(&branch).await?;
        Ok(Pushed { root: job.stored.record.repo_root, branch, base: job.into, title, subjects })
    }
}

impl Handle<WorktreesCommit> for Call {
    async fn handle(&self, WorktreesCommit { id, message }: WorktreesCommit) -> ApiResult<Committed> {
        let held = self.engine.hold_sound(&id).await?;
        let before = held.checkout().head().await?;
        Box::pin(held.commit(message)).await?;
        Ok(Committed { commit: Some(held.checkout().head().await?).filter(|after| *after != before) })
    }
}

impl Handle<WorktreesUpdate> for Call {
    async fn handle(&self, WorktreesUpdate { id, from }: WorktreesUpdate) -> ApiResult<Updated> {
        Box::pin(self.engine.update_worktree(&id, from)).await
    }
}

impl Handle<WorktreesAskToFix> for Call {
    async fn handle(&self, WorktreesAskToFix { id, into, output }: WorktreesAskToFix) -> ApiResult<Sent> {
        let worktree = id.clone();
        let sessions = self.engine.store.read(move |db| Ok(db.sessions_in_worktree(&worktree)?)).await?;
        let session = sessions.into_iter().find(|session| session.archived_at.is_none()).ok_or_else(|| {
            ApiError::new(Code::NotFound, "No session works in this worktree.")
                .next_step("Start one there, with `coppice run --here`.")
        })?;
        let Updated { from, conflicts, .. } = Box::pin(self.engine.update_worktree(&id, into)).await?;
        let message = match (&conflicts[..], output) {
            ([], Some(output)) => format!(
                "The project's check fails on this work together with {from}, which is now merged into this branch. \
                 Please fix it. The check's output ends:\n\n{}",
                quoted(tail(&output))
            ),
            ([], None) => {
                return Err(ApiError::new(
                    Code::InvalidState,
                    format!("The worktree now has {from}, with no conflict."),
                )
                .next_step("Merge it again."));
            }
            (files, _) => format!(
                "{from} is being merged into this branch, and these files conflict:\n\n{}\n\n\
                 Please edit each so that it keeps the intent of both sides, and has no conflict marker left. \
                 You need not stage or commit.",
                quoted(&files.join("\n"))
            ),
        };
        self.engine.tell_session(&session.key, message, None).await
    }
}
