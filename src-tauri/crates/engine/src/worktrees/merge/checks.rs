//! Each project has one merge worktree, kept warm, in which a merge's result is checked.

use std::collections::HashSet;

use coppice_api::ApiResult;
use coppice_api::worktrees::MergeStage;
use coppice_git::folders;
use coppice_store::worktrees::{Setup, Stage};

use super::{Halt, Job};
use crate::worktrees::held::Held;
use crate::worktrees::locks::Lock;
use crate::worktrees::scripts::{Audience, Script};
use crate::worktrees::setup::ProjectCommand;

/// No other worktree's name starts with an underscore.
const NAME: &str = "_merge";
/// A change to one of these files means that `setup` has to run again.
const DEPENDENCY_LISTS: [&str; 9] = [
    "*.lock",
    "*.lockb",
    "*-lock.json",
    "*-lock.yaml",
    "*package.json",
    "*requirements*.txt",
    "*pyproject.toml",
    "*go.sum",
    "*Gemfile",
];

impl Job<'_> {
    pub async fn check(&self, commit: &str, check: &str) -> Result<(), Halt> {
        let _alone = self.engine.worktrees.locks.take(Lock::MergeWorktree(self.stored.common_dir.clone())).await;
        self.announce(MergeStage::SettingUp);
        let mut held = Box::pin(self.merge_worktree_at(commit)).await?;
        // Until the check has been cleared up after, so that one which is cut off leaves nothing for the next.
        let earlier = std::mem::replace(&mut held.stored.setup, Setup::Due);
        held.mark_used();
        held.save_unsynced().await?;
        let setup = self.set_up(&held, earlier, commit).await?;

        self.announce(MergeStage::Checking);
        let checkout = held.checkout();
        let before: HashSet<_> = checkout.untracked().await?.into_iter().collect();
        let ran = self.run_script(&held, Script::Check, check).await;
        // What one check leaves, ignored caches apart, must not sway the next.
        for file in checkout.untracked().await?.iter().filter(|file| !before.contains(*file)) {
            folders::delete(&checkout.path.join(file))?;
        }
        held.stored.setup = setup;
        held.save_unsynced().await?;
        ran
    }

    async fn merge_worktree_at(&self, commit: &str) -> ApiResult<Held<'_>> {
        let root = self.stored.record.repo_root.clone();
        let project = self.engine.store.read(move |db| Ok(db.worktrees_of_project(&root)?)).await?;
        if let Some(stored) = project.iter().find(|stored| stored.for_checks) {
            let mut held = self.engine.hold(&stored.record.id).await?;
            if held.problem().is_none() && held.checkout().switch_to(commit).await.is_ok() {
                if !held.stored.setup.is_done() {
                    held.checkout().clean().await?;
                }
                held.repository.remove_included(&held.checkout()).await?;
                held.furnish().await;
                return Ok(held);
            }
            if held.stored.stage == Stage::Live {
                held.retire_checks().await?;
            }
        }
        let place = self.engine.locate(&self.stored.record.repo_root).await?;
        let location = place.in_repository()?;
        let folder = folders::make_inside(&self.engine.aside()?.worktree_dir, location.fingerprint())?;
        self.engine.create_for_checks(location, folder.join(NAME), commit).await
    }

    async fn set_up(&self, held: &Held<'_>, earlier: Setup, commit: &str) -> Result<Setup, Halt> {
        let ProjectCommand::Trusted(setup) =
            self.engine.project_command(&self.stored.record.repo_root, Script::Setup).await?
        else {
            return Ok(Setup::Done { command: None, commit: None });
        };
        let current = match &earlier {
            Setup::Done { command: Some(command), commit: Some(then) } if *command == setup => {
                self.repository.agree_on(then, commit, &DEPENDENCY_LISTS).await.unwrap_or(false)
            }
            _ => false,
        };
        if !current {
            self.run_script(held, Script::Setup, &setup).await?;
        }
        Ok(Setup::Done { command: Some(setup), commit: Some(commit.to_owned()) })
    }

    async fn run_script(&self, held: &Held<'_>, name: Script, script: &str) -> Result<(), Halt> {
        let audience = Audience::Merge(self.stored.record.id.clone());
        let ran = self.engine.run_script((&held.stored.record).into(), name, script, audience).await;
        if ran.failure.is_some() { Err(Halt::CheckFailed(ran)) } else { Ok(()) }
    }
}

impl Held<'_> {
    /// The merge worktree holds no one's work, so it goes even if its teardown fails.
    pub async fn retire_checks(&mut self) -> ApiResult<()> {
        if self.problem().is_none() {
            let _ = self.tear_down().await;
        }
        self.purge().await
    }
}
