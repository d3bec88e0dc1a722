use std::path::PathBuf;

use coppice_api::notices::Variant;
use coppice_api::worktrees::Worktree;
use coppice_api::{ApiError, ApiResult, Code, WorktreeId, now};
use coppice_git::archive::Snapshot;
use coppice_store::worktrees::{self as stored, Setup, Stage};

use super::held::Held;
use super::scripts::{Audience, Script};
use super::setup::ProjectCommand;
use crate::{Engine, fail_point};

pub(crate) struct Archived {
    pub worktree: Worktree,
    /// Why the worktree stays where it is.
    pub preserved_reason: Option<String>,
    pub dropped: Vec<PathBuf>,
}

impl Engine {
    pub(crate) async fn archive_worktree(&self, id: &WorktreeId) -> ApiResult<Archived> {
        let mut held = self.hold_listed(id).await?;
        let preserved_reason = held.put_away().await?;
        let dropped = held.stored.archived.map(|archived| archived.rebuildable).unwrap_or_default();
        Ok(Archived { worktree: held.stored.record, preserved_reason, dropped })
    }
}

fn preserved(reason: String) -> ApiError {
    ApiError::new(Code::InvalidState, reason)
}

impl Held<'_> {
    /// Archives a live worktree, or gives the reason why it stays.
    pub async fn put_away(&mut self) -> ApiResult<Option<String>> {
        if self.stored.stage != Stage::Live {
            return Ok(None);
        }
        let Err(error) = Box::pin(self.try_archiving()).await else { return Ok(None) };
        if self.stored.stage == Stage::Archiving {
            self.undo_archiving().await?;
        }
        self.mark_used();
        self.save_unsynced().await?;
        Ok(Some(error.message))
    }

    async fn try_archiving(&mut self) -> ApiResult<()> {
        self.ensure_removable().await?;
        if self.problem().is_some() {
            self.mend().await?;
        }
        self.tear_down().await?;
        let archive = self.archive();
        let failed = |error| preserved(format!("The snapshot failed: {error}"));
        let (snapshot, rebuildable) =
            tokio::join!(archive.snapshot(&self.stored.record.branch), archive.live.rebuildable());
        let (snapshot, mut rebuildable) = (snapshot.map_err(failed)?, rebuildable.map_err(failed)?);
        rebuildable.retain(|folder| folder.to_str().is_some());
        let saved = serde_json::to_value(&snapshot).map_err(ApiError::runtime)?;
        self.stored.archived =
            Some(stored::Archived { snapshot: saved, rebuildable, unique_files: None, compacted: false });
        self.enter(Stage::Archiving).await?;
        fail_point("archive.recorded");
        archive.pin(&snapshot).await.map_err(failed)?;
        fail_point("archive.pinned");
        self.finish_archiving().await
    }

    pub async fn finish_archiving(&mut self) -> ApiResult<()> {
        let archive = self.archive();
        self.aside().make(archive.folder.clone())?;
        archive.move_git_dir_aside().await?;
        fail_point("archive.unlisted");
        archive.move_files_aside()?;
        fail_point("archive.moved");
        let tip = self.snapshot()?.own.map(|own| own.commit);
        self.stored.made_branch_at = self.stored.made_branch_at.take().map(|made_at| tip.unwrap_or(made_at));
        (self.stored.record.removed_at, self.stored.record.snapshot_ref) = (Some(now()), Some(archive.snapshot_ref));
        self.stored.stage = Stage::Archived;
        self.schedule_review();
        self.save_unsynced().await
    }

    pub async fn undo_archiving(&mut self) -> ApiResult<()> {
        let archive = self.archive();
        archive.move_back().await?;
        let _ = std::fs::remove_dir(&archive.folder);
        self.stored.archived = None;
        self.enter(Stage::Live).await
    }

    pub fn snapshot(&self) -> ApiResult<Snapshot> {
        let saved = self.stored.archived.as_ref().map(|archived| archived.snapshot.clone());
        serde_json::from_value(saved.unwrap_or_default()).map_err(ApiError::runtime)
    }

    pub async fn ensure_removable(&self) -> ApiResult<()> {
        let checkout = self.checkout();
        if self.stored.record.adopted.is_some() {
            return Err(preserved("It is your own worktree, which Coppice never removes.".to_owned()));
        }
        if let Some(reason) = checkout.lock_reason() {
            let reason = if reason.is_empty() { reason } else { format!(" ({reason})") };
            return Err(preserved(format!("It is locked{reason}. Run `git worktree unlock` on it first.")));
        }
        self.ensure_unused().await?;
        // Git would prune the inner one's HEAD and index while its folder was away.
        let mut others = self.repository.linked().filter(|other| other.git_dir != checkout.git_dir);
        match others.find(|other| other.path.starts_with(&checkout.path) && other.path.is_dir()) {
            Some(inner) => Err(preserved(format!("It holds another worktree, {}.", inner.path.display()))),
            None => Ok(()),
        }
    }

    pub async fn ensure_unused(&self) -> ApiResult<()> {
        let (record, except) = (self.stored.record.clone(), self.abandoned_by.clone());
        let user = self.engine.store.read(move |db| Ok(db.user_of_worktree(&record, except.as_ref())?)).await?;
        user.map_or(Ok(()), |title| {
            Err(preserved(format!("The session \"{title}\" is using it.")).next_step("Delete that session first."))
        })
    }

    pub async fn tear_down(&mut self) -> ApiResult<()> {
        self.engine.worktrees.leaving.announce(self.id());
        let record = &self.stored.record;
        self.engine.close_terminals_in(&record.path).await;
        match self.engine.project_command(&record.repo_root, Script::Teardown).await? {
            ProjectCommand::Trusted(command) => {
                let ran = self
                    .engine
                    .run_script(record.into(), Script::Teardown, &command, Audience::Script(record.id.clone()))
                    .await;
                if let Some(complaint) = ran.complaint() {
                    self.tell(Variant::Error, &format!("Teardown failed, so {} was kept", record.name), &complaint)
                        .await;
                    return Err(preserved(complaint));
                }
                self.stored.setup = Setup::Due;
            }
            ProjectCommand::Untrusted if self.stored.setup != Setup::AwaitingTrust => {
                let message = format!("It did not run in {}, as the project's commands are not trusted.", record.name);
                self.tell(Variant::Warning, "Teardown was skipped", message).await;
            }
            _ => {}
        }
        Ok(())
    }
}
