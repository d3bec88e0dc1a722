use std::path::{Path, PathBuf};

use coppice_api::projects::ProjectKind;
use coppice_api::worktrees::Worktree;
use coppice_api::{ApiError, ApiResult, Code};
use coppice_git::{Checkout, Location, Repository};
use coppice_store::worktrees::Stage;

use crate::Engine;

/// A folder that the user chose, and the project that it belongs to.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// The user's main checkout, a bare repository, or the folder itself.
    pub root: PathBuf,
    pub cwd: PathBuf,
    /// The top of the checkout that holds `cwd`.
    pub checkout: PathBuf,
    pub kind: ProjectKind,
    pub branch: Option<String>,
    pub(super) location: Option<Location>,
}

impl Place {
    pub(super) fn in_repository(&self) -> ApiResult<&Location> {
        let (code, lack, mend) = match &self.location {
            Some(location) if location.has_commits => return Ok(location),
            Some(_) => (Code::NoCommits, "has no commits yet", "Or make a first commit."),
            None => (Code::NotARepository, "is not in a git repository", "Or run `git init` and make a first commit."),
        };
        Err(ApiError::new(code, format!("{} {lack}, so it cannot have a worktree.", self.cwd.display()))
            .next_step("Work in the folder itself, with `coppice run --here` or `worktree: false`.")
            .next_step(mend))
    }
}

impl Engine {
    pub(crate) async fn locate(&self, cwd: &Path) -> ApiResult<Place> {
        let unusable = |why: &str| {
            ApiError::new(Code::InvalidParams, format!("{:?} {why}.", cwd.display().to_string()))
                .next_step("Give the full path of a folder that exists.")
        };
        if !cwd.is_absolute() {
            return Err(unusable("is not a full path"));
        }
        let cwd = cwd.canonicalize().ok().filter(|real| real.is_dir()).ok_or_else(|| unusable("is not a folder"))?;
        let Some(mut location) = coppice_git::locate(&cwd).await? else {
            let (root, checkout) = (cwd.clone(), cwd.clone());
            return Ok(Place { root, cwd, checkout, kind: ProjectKind::Folder, branch: None, location: None });
        };
        // Git cannot always tell the main checkout from a linked one, but the record can.
        if location.is_linked()
            && let Some(managed) = self.worktree_containing(&location.checkout).await?
            && managed.path == location.checkout
        {
            location.root = managed.repo_root;
        }
        let in_checkout = cwd.starts_with(&location.checkout) && !cwd.starts_with(&location.common_dir);
        Ok(Place {
            root: location.root.clone(),
            cwd: if in_checkout { cwd } else { location.checkout.clone() },
            checkout: location.checkout.clone(),
            kind: if location.has_commits { ProjectKind::Repository } else { ProjectKind::NoCommits },
            branch: location.branch.clone(),
            location: Some(location),
        })
    }

    pub(crate) async fn branches(&self, root: &Path) -> ApiResult<Vec<String>> {
        match coppice_git::locate(root).await? {
            Some(location) => Ok(self.open(&location).0.branches().await?),
            None => Ok(Vec::new()),
        }
    }

    pub(crate) async fn worktree_containing(&self, path: &Path) -> ApiResult<Option<Worktree>> {
        let path = path.to_owned();
        self.store
            .read(move |db| {
                let found = path.ancestors().find_map(|folder| db.worktree_at(folder).transpose()).transpose()?;
                Ok(found.filter(|stored| stored.is_listed() && stored.stage == Stage::Live).map(|stored| stored.record))
            })
            .await
    }

    pub(crate) fn repository_at(&self, place: &Place) -> ApiResult<Repository> {
        Ok(self.open(place.in_repository()?).0)
    }

    /// The repository, and the checkout that `location` is in.
    pub(super) fn open(&self, location: &Location) -> (Repository, Checkout) {
        let repository = self.repository(&location.root, &location.common_dir);
        let checkout = repository.beside(location.git_dir.clone(), location.checkout.clone());
        (repository, checkout)
    }
}
