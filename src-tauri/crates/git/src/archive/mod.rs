//! An archive is the worktree itself, moved aside: its files to a private folder, and its git folder out of
//! `worktrees/`. No working file enters git's objects. A snapshot ref keeps alive the objects that it needs.

mod branch;
mod compact;
mod rebuildable;
mod snapshot;
mod unique;

use std::path::{Path, PathBuf};

pub use snapshot::{Snapshot, Tip};

use crate::command::Run;
use crate::folders::{self, Census};
use crate::{Checkout, Error, Repository, Result, blocking};

pub struct Archive {
    repository: Repository,
    /// Where the worktree is while it is live.
    pub live: Checkout,
    /// Where it is while it is archived.
    pub aside: Checkout,
    pub folder: PathBuf,
    pub snapshot_ref: String,
}

impl Repository {
    /// It lies as deep as `worktrees/<id>`, so its relative link to the repository still holds.
    fn archived_git_dir(&self, id: &str) -> PathBuf {
        self.git_dir.join("coppice").join(id)
    }

    pub fn has_archive(&self, id: &str) -> bool {
        self.archived_git_dir(id).is_dir()
    }
}

impl Archive {
    /// `archives` must be on the same file system as `path`.
    pub fn new(repository: &Repository, id: &str, path: &Path, archives: &Path) -> Self {
        let folder = archives.join(id);
        Self {
            repository: repository.clone(),
            live: repository.beside(Repository::git_dir_of(&repository.git_dir, id), path.to_owned()),
            aside: repository.beside(repository.archived_git_dir(id), folder.join("files")),
            folder,
            snapshot_ref: format!("refs/coppice/snapshots/{id}"),
        }
    }

    pub async fn pin(&self, snapshot: &Snapshot) -> Result<()> {
        self.repository.git(["update-ref", &self.snapshot_ref, &snapshot.commit]).run().await
    }

    pub async fn unpin(&self) -> Result<()> {
        self.repository.git(["update-ref", "-d", &self.snapshot_ref]).run().await
    }

    /// Takes the worktree out of git's list. Like each move here, it does nothing if it is done already.
    pub async fn move_git_dir_aside(&self) -> Result<()> {
        let _registry = self.repository.registry.lock().await;
        move_once(&self.live.git_dir, &self.aside.git_dir)
    }

    pub fn move_files_aside(&self) -> Result<()> {
        move_once(&self.live.path, &self.aside.path)
    }

    pub fn move_files_back(&self) -> Result<()> {
        move_once(&self.aside.path, &self.live.path)
    }

    pub async fn move_git_dir_back(&self) -> Result<()> {
        let _registry = self.repository.registry.lock().await;
        move_once(&self.aside.git_dir, &self.live.git_dir)
    }

    /// Undoes whatever part of a restore has happened.
    pub async fn move_aside(&self) -> Result<()> {
        if folders::exists(&self.live.git_dir) {
            self.move_git_dir_aside().await?;
        }
        if self.live.linked_to().is_some() && !folders::exists(&self.aside.path) {
            self.move_files_aside()
        } else {
            Ok(())
        }
    }

    /// Undoes whatever part of archiving has happened.
    pub async fn move_back(&self) -> Result<()> {
        if folders::is_real(&self.aside.path) {
            self.move_files_back()?;
        }
        if folders::is_real(&self.aside.git_dir) { self.move_git_dir_back().await } else { Ok(()) }
    }

    /// Only an archive that is not compacted can be asked.
    pub async fn holds_unique_files(&self) -> Result<bool> {
        self.ensure_real()?;
        self.aside.holds_unique_files(&self.repository.path).await
    }

    pub async fn disk_bytes(&self) -> Result<u64> {
        let (files, git_dir) = (self.folder.clone(), self.aside.git_dir.clone());
        blocking(move || Ok(Census::of(&files)?.disk_bytes + Census::of(&git_dir)?.disk_bytes)).await
    }

    pub fn ensure_real(&self) -> Result<()> {
        match [&self.aside.path, &self.aside.git_dir].into_iter().find(|folder| !folders::is_real(folder)) {
            Some(folder) if folders::exists(folder) => Err(Error::NotAFolder(folder.clone())),
            Some(folder) => Err(Error::Refused(format!("{} is missing from the archive.", folder.display()))),
            None => Ok(()),
        }
    }
}

fn move_once(from: &Path, to: &Path) -> Result<()> {
    if !folders::exists(from) && folders::is_real(to) {
        return Ok(());
    }
    if folders::exists(from) && !folders::is_real(from) {
        return Err(Error::NotAFolder(from.to_owned()));
    }
    let parent = to.parent().unwrap_or(to);
    let existing = parent.ancestors().find(|folder| folders::exists(folder)).unwrap_or(parent);
    if !folders::is_real(existing) {
        return Err(Error::NotAFolder(existing.to_owned()));
    }
    fs_err::create_dir_all(parent)?;
    Ok(fs_err::rename(from, to)?)
}
