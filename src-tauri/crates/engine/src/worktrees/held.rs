//! Every change to a worktree happens while it is held.
//!
//! Whoever takes hold of a worktree first settles any stage that was left under way. So a crash and a live failure
//! are mended by the same code, and a call always waits for its subject's recovery.
//!
//! The large steps are boxed where they are called: nested unboxed, they overflow a debug build's stack.

use std::path::Path;

use coppice_api::notices::{Notice, Variant};
use coppice_api::worktrees::Worktree;
use coppice_api::{ApiError, ApiResult, Code, SessionKey, WorktreeId};
use coppice_git::archive::Archive;
use coppice_git::{Checkout, Repository, folders};
use coppice_store::Tx;
use coppice_store::worktrees::{Stage, StoredWorktree};

use super::aside::Aside;
use super::locks::{Guard, Lock};
use crate::Engine;

pub(super) struct Held<'a> {
    pub engine: &'a Engine,
    pub stored: StoredWorktree,
    pub repository: Repository,
    /// A session whose start failed, which no longer counts as using the worktree.
    pub abandoned_by: Option<SessionKey>,
    pub guard: Guard,
}

pub(super) fn not_found(id: &WorktreeId) -> ApiError {
    ApiError::new(Code::NotFound, format!("Worktree not found: {id}"))
        .next_step("List them with `coppice worktree ls`.")
}

impl Engine {
    pub(super) fn repository(&self, root: &Path, common_dir: &Path) -> Repository {
        let registry = self.worktrees.locks.get(Lock::Registry(common_dir.to_owned()));
        Repository::new(self.runner_for(root).clone(), root.to_owned(), common_dir.to_owned(), registry)
    }

    pub(crate) async fn stored_worktree(&self, id: &WorktreeId) -> ApiResult<StoredWorktree> {
        let id = id.clone();
        self.store.read(move |db| db.worktree(&id)?.ok_or_else(|| not_found(&id))).await
    }

    pub(super) async fn hold(&self, id: &WorktreeId) -> ApiResult<Held<'_>> {
        let guard = self.worktrees.locks.take(Lock::Worktree(id.clone())).await;
        let mut held = Held::new(self, self.stored_worktree(id).await?, guard);
        Box::pin(held.settle()).await?;
        Ok(held)
    }

    /// For an id that a client gave.
    pub(super) async fn hold_listed(&self, id: &WorktreeId) -> ApiResult<Held<'_>> {
        Some(self.hold(id).await?).filter(|held| held.stored.is_listed()).ok_or_else(|| not_found(id))
    }

    /// For work on its files, which must be there.
    pub(super) async fn hold_sound(&self, id: &WorktreeId) -> ApiResult<Held<'_>> {
        let held = self.hold_listed(id).await?;
        held.problem().map_or(Ok(held), |problem| Err(problem.into_error(Code::InvalidState)))
    }

    pub(crate) async fn recover_worktrees(&self) {
        self.worktrees_recovered().await;
        self.collect_when_due().await;
    }

    pub(super) async fn worktrees_recovered(&self) {
        let recover = async {
            for stored in self.store.read(|db| Ok(db.unsettled_worktrees()?)).await.unwrap_or_default() {
                // One that is held is being worked on by this engine.
                let Some(guard) = self.worktrees.locks.try_take(Lock::Worktree(stored.record.id.clone())) else {
                    continue;
                };
                let Ok(stored) = self.stored_worktree(&stored.record.id).await else { continue };
                let mut held = Held::new(self, stored, guard);
                if let Err(error) = held.settle().await {
                    held.tell(Variant::Error, "A worktree could not be recovered", error.message).await;
                }
            }
        };
        self.worktrees.recovered.get_or_init(|| recover).await;
    }
}

impl<'a> Held<'a> {
    pub fn new(engine: &'a Engine, stored: StoredWorktree, guard: Guard) -> Self {
        let repository = engine.repository(&stored.record.repo_root, &stored.common_dir);
        Self { engine, stored, repository, abandoned_by: None, guard }
    }

    pub fn id(&self) -> &WorktreeId {
        &self.stored.record.id
    }

    pub fn checkout(&self) -> Checkout {
        self.repository.beside(self.stored.git_dir.clone(), self.stored.record.path.clone())
    }

    pub fn aside(&self) -> Aside {
        Aside::of(&self.stored.record)
    }

    pub fn archive(&self) -> Archive {
        Archive::new(&self.repository, self.id().as_str(), &self.stored.record.path, &self.aside().archives())
    }

    pub async fn enter(&mut self, stage: Stage) -> ApiResult<()> {
        self.stored.stage = stage;
        self.save().await
    }

    pub async fn save(&self) -> ApiResult<()> {
        self.engine.store.write(self.saving()).await
    }

    /// For a change that recovery would make again, or that costs nothing to lose.
    pub async fn save_unsynced(&self) -> ApiResult<()> {
        self.engine.store.write_unsynced(self.saving()).await
    }

    fn saving(&self) -> impl FnOnce(&Tx) -> ApiResult<()> + use<> {
        let (stored, engine) = (self.stored.clone(), self.engine.clone());
        move |tx| engine.save_worktree(tx, &stored)
    }

    pub async fn tell(&self, variant: Variant, title: &str, message: impl Into<String>) {
        self.engine.post_about(&self.stored.record, Notice::new(variant, title, message)).await;
    }

    pub async fn settle(&mut self) -> ApiResult<()> {
        match self.stored.stage {
            Stage::Creating | Stage::Purging => self.destroy().await?,
            // The git folder is the first thing to move.
            Stage::Archiving if folders::exists(&self.archive().aside.git_dir) => self.finish_archiving().await?,
            Stage::Archiving => self.undo_archiving().await?,
            Stage::Restoring => self.finish_restoring().await?,
            Stage::Live | Stage::Archived | Stage::Purged => {}
        }
        self.settle_merge().await
    }
}

impl Engine {
    /// Also keeps the worktree's sessions in step with its branch and repository.
    pub(super) fn save_worktree(&self, tx: &Tx, stored: &StoredWorktree) -> ApiResult<()> {
        tx.save_worktree(stored)?;
        let record = &stored.record;
        for session in tx.sessions_in_worktree(&record.id)? {
            tx.update_session(&session.key, |stored| {
                stored.session.project_root = record.repo_root.clone();
                if let Some(worktree) = &mut stored.session.worktree {
                    (worktree.branch, worktree.repo_root) = (record.branch.clone(), record.repo_root.clone());
                }
            })?;
        }
        self.worktrees.changed.notify_one();
        Ok(())
    }

    pub(super) async fn post_about(&self, worktree: &Worktree, mut notice: Notice) {
        notice.session_key = notice.session_key.or_else(|| worktree.owner_id.clone().map(SessionKey));
        if let Err(error) = self.store.write_unsynced(|tx| Ok(tx.post_notice(notice)?)).await {
            tracing::warn!(%error, "a notice was not stored");
        }
    }
}
