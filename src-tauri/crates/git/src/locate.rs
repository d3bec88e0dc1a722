use std::path::{Path, PathBuf};

use git2::{ErrorCode, RepositoryOpenFlags};
use sha2::{Digest, Sha256};

use crate::refs::{head_branch, open_with};
use crate::{Result, blocking, platform};

/// Where a folder lies in its repository. Every path is canonical.
#[derive(Clone, Debug)]
pub struct Location {
    /// The main checkout, or the repository itself where there is none.
    pub root: PathBuf,
    pub common_dir: PathBuf,
    /// The top of the checkout that holds the folder.
    pub checkout: PathBuf,
    pub git_dir: PathBuf,
    pub branch: Option<String>,
    pub has_commits: bool,
}

impl Location {
    /// The same from every worktree of a repository, and different for each clone.
    pub fn fingerprint(&self) -> String {
        hex::encode(&Sha256::digest(platform::bytes(&self.common_dir))[..8])
    }

    pub fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
    }
}

/// `None` when `folder` is in no repository.
pub async fn locate(folder: &Path) -> Result<Option<Location>> {
    let folder = folder.to_owned();
    blocking(move || match open_with(&folder, RepositoryOpenFlags::empty()) {
        Ok(repository) => describe(&repository).map(Some),
        Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    })
    .await
}

fn describe(repository: &git2::Repository) -> Result<Location> {
    let common_dir = fs_err::canonicalize(repository.commondir())?;
    let checkout = fs_err::canonicalize(repository.workdir().unwrap_or(repository.path()))?;
    let root = if repository.is_worktree() { main_checkout(&common_dir)? } else { checkout.clone() };
    Ok(Location {
        root,
        checkout,
        git_dir: fs_err::canonicalize(repository.path())?,
        common_dir,
        branch: head_branch(repository),
        has_commits: repository.head().is_ok() || repository.references_glob("refs/heads/*")?.next().is_some(),
    })
}

fn main_checkout(common_dir: &Path) -> Result<PathBuf> {
    let main = open_with(common_dir, RepositoryOpenFlags::NO_SEARCH)?;
    // For a git folder kept apart from its checkout, libgit2 guesses the parent folder.
    let checkout = main.workdir().filter(|checkout| checkout.join(".git").exists());
    Ok(fs_err::canonicalize(checkout.unwrap_or(common_dir))?)
}
