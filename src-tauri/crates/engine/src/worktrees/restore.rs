use coppice_api::notices::Variant;
use coppice_api::worktrees::Worktree;
use coppice_api::{ApiError, ApiResult, Code, WorktreeId};
use coppice_git::names::Branches;
use coppice_git::{Start, folders};
use coppice_store::worktrees::{Setup, Stage};

use super::create::{existing_branch, listed};
use super::held::Held;
use crate::{Engine, fail_point};

impl Engine {
    /// A purged worktree, which only a restored session can ask for, is made afresh.
    pub(crate) async fn restore_worktree(&self, id: &WorktreeId) -> ApiResult<Worktree> {
        self.restore_held(self.hold(id).await?).await
    }

    pub(super) async fn restore_held(&self, mut held: Held<'_>) -> ApiResult<Worktree> {
        match held.stored.stage {
            Stage::Archived => held.bring_back().await?,
            Stage::Purged => held.make_afresh().await?,
            _ => return Ok(held.stored.record),
        }
        Ok(held.release_and_set_up().await)
    }
}

impl Held<'_> {
    async fn bring_back(&mut self) -> ApiResult<()> {
        let archive = self.archive();
        self.ensure_repository()?;
        let files_are = format!("Its uncommitted files are in {}.", archive.aside.path.display());
        let unusable = |error| ApiError::from(error).next_step(&files_are);
        archive.ensure_real().map_err(unusable)?;
        self.ensure_path_is_free()?;
        archive.expand(&self.snapshot()?).await.map_err(unusable)?;
        fail_point("restore.expanded");
        self.enter(Stage::Restoring).await?;
        fail_point("restore.recorded");
        self.finish_restoring().await
    }

    /// If it cannot, the worktree is archived again.
    pub async fn finish_restoring(&mut self) -> ApiResult<()> {
        let archive = self.archive();
        let substitute = match self.move_back().await {
            Ok(substitute) => substitute,
            Err(error) => {
                archive.move_aside().await?;
                self.enter(Stage::Archived).await?;
                return Err(error);
            }
        };
        fail_point("restore.reattached");
        if let Some((old, new)) = Option::zip(self.snapshot()?.current, substitute) {
            let message = format!("{} has moved or is checked out elsewhere, so the work is on {new}.", old.branch);
            self.tell(Variant::Warning, "Restored onto a new branch", message).await;
            if old.branch == self.stored.record.branch {
                (self.stored.record.branch, self.stored.made_branch_at) = (new, Some(old.commit));
            }
        }
        let dropped = self.stored.archived.take().filter(|archived| archived.unique_files.is_some());
        if let Some(dropped) = dropped.map(|archived| archived.rebuildable).filter(|folders| !folders.is_empty()) {
            self.stored.setup = Setup::Due;
            let message = format!("The archive did not keep {}.", listed(&dropped));
            self.tell(Variant::Info, &format!("Some folders of {} need rebuilding", self.stored.record.name), message)
                .await;
        }
        let _ = std::fs::remove_dir(&archive.folder);
        (self.stored.record.removed_at, self.stored.record.snapshot_ref) = (None, None);
        self.stored.stage = Stage::Live;
        self.mark_used();
        self.save_with_free_port().await
    }

    async fn move_back(&self) -> ApiResult<Option<String>> {
        let archive = self.archive();
        archive.move_files_back()?;
        fail_point("restore.moved");
        archive.move_git_dir_back().await?;
        fail_point("restore.listed");
        // The repository may have moved meanwhile.
        if archive.live.linked_to().is_some() && !archive.live.is_linked() {
            archive.live.link()?;
        }
        archive.live.relink_submodules().await?;
        Ok(archive.reattach(&self.snapshot()?).await?)
    }

    async fn make_afresh(&mut self) -> ApiResult<()> {
        self.ensure_repository()?;
        self.ensure_path_is_free()?;
        let (repository, record) = (self.repository.clone(), &mut self.stored.record);
        let (start, commit) = match existing_branch(&repository, &record.branch).await {
            Ok(existing) => existing,
            Err(_) => {
                let known = repository.has_commit(&record.base_ref).await?;
                let commit = repository.base(known.then(|| record.base_ref.clone())).await?.commit;
                record.branch = Branches::new(repository.branches().await?).first_free(&record.name);
                (Start::NewBranch { name: record.branch.clone(), commit: commit.clone() }, commit)
            }
        };
        self.stored.made_branch_at = (!matches!(start, Start::Branch { .. })).then(|| commit.clone());
        (self.stored.record.removed_at, self.stored.setup, self.stored.stage) = (None, Setup::Due, Stage::Creating);
        self.save_with_free_port().await?;
        self.materialise(&repository, &start, &commit).await?;
        let message =
            format!("The archive of {} had been purged, so this is a fresh checkout.", self.stored.record.name);
        self.tell(Variant::Info, "The worktree was made again", message).await;
        Ok(())
    }

    async fn save_with_free_port(&mut self) -> ApiResult<()> {
        let (mut stored, engine) = (self.stored.clone(), self.engine.clone());
        let save = self.engine.store.write(move |tx| {
            stored.record.port = tx.free_port(&stored.record)?;
            engine.save_worktree(tx, &stored)?;
            Ok(stored)
        });
        self.stored = save.await?;
        Ok(())
    }

    fn ensure_path_is_free(&self) -> ApiResult<()> {
        let path = &self.stored.record.path;
        // An editor or a file watcher may have made the folder again, empty.
        let _ = folders::is_real(path).then(|| std::fs::remove_dir(path));
        if folders::exists(path) {
            return Err(ApiError::new(Code::InvalidState, format!("Something else is now at {}.", path.display()))
                .next_step("Move it out of the way, and restore again."));
        }
        Ok(())
    }
}
