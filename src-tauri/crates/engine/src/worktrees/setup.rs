//! The project's `setup`, which runs in each new worktree once the user trusts it.

use std::path::Path;

use coppice_api::notices::{Notice, NoticeAction, Variant};
use coppice_api::worktrees::Worktree;
use coppice_api::{ApiError, ApiResult, Code, SessionKey, WorktreeId};
use coppice_store::NewItem;
use coppice_store::worktrees::{Setup, Stage};
use tokio::sync::broadcast;

use super::held::Held;
use super::locks::Lock;
use super::scripts::{Audience, Ran, Script};
use crate::Engine;

pub(super) struct Leaving(broadcast::Sender<WorktreeId>);

impl Default for Leaving {
    fn default() -> Self {
        Self(broadcast::Sender::new(1024))
    }
}

impl Leaving {
    pub fn announce(&self, id: &WorktreeId) {
        let _ = self.0.send(id.clone());
    }

    fn watch(&self, id: WorktreeId) -> impl Future<Output = ()> {
        let mut leaving = self.0.subscribe();
        async move { while leaving.recv().await.as_ref() != Ok(&id) {} }
    }
}

/// One of the commands in `.coppice/config.toml`.
pub(super) enum ProjectCommand {
    Absent,
    Untrusted,
    Trusted(String),
}

impl Engine {
    pub(super) async fn project_command(&self, root: &Path, name: Script) -> ApiResult<ProjectCommand> {
        let project = self.project_commands(root).await?;
        let command = match name {
            Script::Setup => project.setup,
            Script::Check => project.check,
            Script::Teardown => project.teardown,
        };
        Ok(match command {
            Some(command) if project.trusted => ProjectCommand::Trusted(command),
            Some(_) => ProjectCommand::Untrusted,
            None => ProjectCommand::Absent,
        })
    }

    pub(crate) async fn set_up_worktree(&self, worktree: &Worktree, session: Option<&SessionKey>) -> ApiResult<()> {
        let leaving = self.worktrees.leaving.watch(worktree.id.clone());
        let _running = self.worktrees.locks.take(Lock::Setup(worktree.id.clone())).await;
        let stored = self.stored_worktree(&worktree.id).await?;
        if stored.stage != Stage::Live || stored.setup.is_done() {
            return Ok(());
        }
        let setup = match self.project_command(&worktree.repo_root, Script::Setup).await? {
            ProjectCommand::Absent => Setup::Done { command: None, commit: None },
            ProjectCommand::Untrusted => {
                self.offer_trust(worktree, session).await?;
                Setup::AwaitingTrust
            }
            ProjectCommand::Trusted(command) => {
                let ran = tokio::select! {
                    ran = self.run_setup(worktree, &command, session) => ran?,
                    () = leaving => return Ok(()),
                };
                if let Some(complaint) = ran.complaint() {
                    return Err(ApiError::new(Code::InvalidConfig, complaint)
                        .next_step("Mend `setup` in .coppice/config.toml, and trust the project again."));
                }
                Setup::Done { command: Some(command), commit: None }
            }
        };
        let mut held = self.hold(&worktree.id).await?;
        held.stored.setup = setup;
        held.save_unsynced().await
    }

    /// For a worktree that is of use whether or not its setup succeeds.
    pub(super) async fn set_up_or_tell(&self, worktree: &Worktree) {
        let id = worktree.id.clone();
        let sessions = self.store.read(move |db| Ok(db.sessions_in_worktree(&id)?)).await.unwrap_or_default();
        let session = sessions.first().map(|session| &session.key);
        if let Err(error) = self.set_up_worktree(worktree, session).await {
            let notice = Notice::new(Variant::Error, format!("Setup failed in {}", worktree.name), error.message);
            self.post_about(worktree, notice).await;
        }
    }

    /// Starts the setups that were waiting for trust, or had failed.
    pub(crate) async fn project_trusted(&self, root: &Path) {
        let root = root.to_owned();
        let mut waiting = self.store.read(move |db| Ok(db.worktrees_of_project(&root)?)).await.unwrap_or_default();
        waiting.retain(|stored| stored.stage == Stage::Live && !stored.for_checks && !stored.setup.is_done());
        let engine = self.clone();
        self.spawn(async move {
            for stored in waiting.iter().rev() {
                engine.set_up_or_tell(&stored.record).await;
            }
        });
    }

    async fn offer_trust(&self, worktree: &Worktree, session: Option<&SessionKey>) -> ApiResult<()> {
        let message = "This project's commands are new or have changed. Trust the project to run its setup.";
        let mut notice = Notice::new(Variant::Warning, "Setup was skipped", message)
            .offering(NoticeAction::Trust { cwd: worktree.repo_root.clone() });
        notice.session_key = session.cloned();
        let post = self.store.write_unsynced(move |tx| {
            if let Some(key) = &notice.session_key {
                tx.add_item(key, NewItem::notice(notice.clone(), None))?;
            }
            Ok(tx.post_notice(notice)?)
        });
        post.await
    }

    async fn run_setup(&self, worktree: &Worktree, command: &str, session: Option<&SessionKey>) -> ApiResult<Ran> {
        let site = worktree.into();
        match session {
            Some(key) => self.run_in_transcript(site, Script::Setup, command, key).await,
            None => Ok(self.run_script(site, Script::Setup, command, Audience::Script(worktree.id.clone())).await),
        }
    }
}

impl Held<'_> {
    /// Setup may take minutes, during which the worktree can be used and archived.
    pub async fn release_and_set_up(self) -> Worktree {
        drop(self.guard);
        if !self.stored.setup.is_done() {
            self.engine.set_up_or_tell(&self.stored.record).await;
        }
        self.stored.record
    }
}
