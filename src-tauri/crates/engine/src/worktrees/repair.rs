//! Notices, and mends, a worktree whose folder was deleted or whose repository moved.

use std::path::Path;

use coppice_api::worktrees::Worktree;
use coppice_api::{ApiError, ApiResult, Code, Problem, WorktreeId, now};
use coppice_git::{Repository, Start, folders};
use coppice_store::worktrees::{Setup, Stage};

use super::gc::MINUTE;
use super::held::Held;
use crate::Engine;

impl Engine {
    /// Counts as a use of the worktree.
    pub(crate) async fn check_worktree(&self, id: &WorktreeId) -> Result<(), Problem> {
        let mut held = self.hold(id).await?;
        held.problem().map_or(Ok(()), Err)?;
        if now() - held.stored.used_at < MINUTE {
            return Ok(());
        }
        held.mark_used();
        Ok(held.save_unsynced().await?)
    }

    pub(super) async fn repair_worktree(&self, id: &WorktreeId, new_root: Option<&Path>) -> ApiResult<Worktree> {
        if let Some(new_root) = new_root {
            self.follow_repository(id, new_root).await?;
        }
        let mut held = self.hold_listed(id).await?;
        held.ensure_repository()?;
        if held.stored.stage == Stage::Live && held.problem().is_some() {
            held.mend().await?;
        }
        Ok(held.release_and_set_up().await)
    }

    /// Points every worktree of a repository at its new place.
    async fn follow_repository(&self, id: &WorktreeId, new_root: &Path) -> ApiResult<()> {
        let place = self.locate(new_root).await?;
        let location = place.in_repository()?;
        let old = self.stored_worktree(id).await?;
        let moved =
            |git_dir: &Path| location.common_dir.join("worktrees").join(git_dir.file_name().unwrap_or_default());
        let repository = self.open(location).0;
        if !moved(&old.git_dir).is_dir() && !repository.has_archive(id.as_str()) {
            let message = format!("{} is not the repository that {} came from.", new_root.display(), old.record.name);
            return Err(ApiError::new(Code::InvalidParams, message).next_step("Give the folder that it was moved to."));
        }
        for stored in self.store.read(move |db| Ok(db.worktrees_of_project(&old.record.repo_root)?)).await? {
            let Ok(mut held) = self.hold(&stored.record.id).await else { continue };
            held.stored.git_dir = moved(&held.stored.git_dir);
            (held.stored.record.repo_root, held.stored.common_dir) =
                (location.root.clone(), location.common_dir.clone());
            held.repository = repository.clone();
            held.save().await?;
            let checkout = held.checkout();
            if held.stored.stage == Stage::Live && checkout.git_dir.is_dir() && checkout.linked_to().is_some() {
                // What this leaves is reported when the worktree is next used.
                let _ = held.mend().await;
            }
        }
        Ok(())
    }
}

impl Held<'_> {
    pub fn problem(&self) -> Option<Problem> {
        let (checkout, Worktree { name, path, .. }) = (self.checkout(), &self.stored.record);
        let (path, repair) = (path.display(), format!("Repair it with `coppice worktree repair {name}`."));
        if self.stored.stage != Stage::Live {
            let restore = format!("Bring it back with `coppice worktree restore {name}`.");
            Some(Problem::new(format!("The worktree {name} is archived."), restore))
        } else if let Err(moved) = self.ensure_repository() {
            Some(moved.into())
        } else if !folders::exists(&checkout.path) {
            Some(Problem::new(format!("The worktree's folder, {path}, was deleted."), repair))
        } else if !folders::is_real(&checkout.path) || !checkout.is_linked() {
            Some(Problem::new(format!("{path} is no longer linked to its repository."), repair))
        } else {
            None
        }
    }

    pub fn ensure_repository(&self) -> ApiResult<()> {
        if self.repository.exists() {
            return Ok(());
        }
        let Worktree { name, repo_root, .. } = &self.stored.record;
        Err(ApiError::new(Code::InvalidState, format!("The repository is no longer at {}.", repo_root.display()))
            .data("needs", "repoRoot")
            .next_step(format!("Say where it is now, with `coppice worktree repair {name} --repo FOLDER`.")))
    }

    /// Files that are there are never changed. A deleted folder gets back what was committed or staged.
    pub async fn mend(&mut self) -> ApiResult<()> {
        self.ensure_repository()?;
        let (checkout, aside) = (self.checkout(), self.aside());
        let has_files = folders::exists(&checkout.path) && std::fs::remove_dir(&checkout.path).is_err();
        self.ensure_mendable(has_files)?;
        // A build tool that was still running may have made the deleted folder again, for its cache alone.
        let may_be_remade = has_files && checkout.linked_to().is_none();
        if !checkout.git_dir.is_dir() {
            self.register_again(has_files).await?;
        } else if !has_files {
            // Filled elsewhere, so that a crash cannot leave what looks like deleted files.
            let staging = aside.staging().join(self.id().as_str());
            self.engine.throw_away(&aside, &staging)?;
            checkout.beside(checkout.git_dir.clone(), aside.make(staging.clone())?).refill().await?;
            folders::make_inside(&aside.worktree_dir, &self.stored.record.repo_fingerprint)?;
            folders::rename(&staging, &checkout.path)?;
        }
        if may_be_remade {
            checkout.refill_missing().await?;
        }
        checkout.link()?;
        checkout.relink_submodules().await?;
        if !has_files {
            self.furnish().await;
            self.stored.setup = Setup::Due;
        }
        self.save().await
    }

    fn ensure_mendable(&self, has_files: bool) -> ApiResult<()> {
        let (checkout, path) = (self.checkout(), self.stored.record.path.display());
        if let Some(moved) = checkout.moved_to() {
            let moved = moved.display();
            return Err(ApiError::new(Code::InvalidState, format!("The worktree was moved to {moved}."))
                .next_step(format!("Move it back to {path} with `git worktree move`.")));
        }
        let ours = |git_dir: std::path::PathBuf| git_dir.file_name() == checkout.git_dir.file_name();
        let foreign = folders::exists(&checkout.path.join(".git")) && !checkout.linked_to().is_some_and(ours);
        if has_files && (foreign || !folders::is_real(&checkout.path)) {
            return Err(ApiError::new(Code::InvalidState, format!("Something else is now at {path}."))
                .next_step("Move it out of the way, and repair the worktree."));
        }
        if self.stored.record.adopted.is_some() && !(has_files && checkout.git_dir.is_dir()) {
            return Err(ApiError::new(Code::InvalidState, format!("Your own worktree at {path} is gone."))
                .next_step("Make it again with `git worktree add`, or forget it with `coppice worktree purge`."));
        }
        Ok(())
    }

    /// After `git worktree prune` or `git worktree remove`.
    async fn register_again(&self, has_files: bool) -> ApiResult<()> {
        let (checkout, aside, record) = (self.checkout(), self.aside(), &self.stored.record);
        let (repository, name): (&Repository, _) = (&self.repository, record.branch.clone());
        let start = match repository.tip(&name).await? {
            Some(commit) if !repository.holders_of(&name).await?.is_empty() => Start::Detached { commit },
            Some(_) => Start::Branch { name },
            None => {
                let known = repository.has_commit(&record.base_ref).await?;
                Start::NewBranch { name, commit: repository.base(known.then(|| record.base_ref.clone())).await?.commit }
            }
        };
        folders::make_inside(&aside.worktree_dir, &record.repo_fingerprint)?;
        repository.register(repository, &checkout, &start, &aside.make(aside.staging())?).await?;
        Ok(if has_files { checkout.reindex().await } else { checkout.fill(&repository.settings().await?).await }?)
    }
}
