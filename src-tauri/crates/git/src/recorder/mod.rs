//! Records a folder's files at any moment, tells what changed between two moments, and returns to one.
//!
//! The objects go into a repository of the recorder's own, which borrows the checkout's. So the checkout's gains no
//! untracked secret, its index and branch stay as they are, and its agent never meets a lock.

mod batch;
mod collide;
mod compare;
mod hashing;
mod record;
mod restore;

use std::path::{Path, PathBuf};

use coppice_api::checkpoints::Recording;
use coppice_process::{Command, Runner};
use git2::{ObjectFormat, Oid, RepositoryInitOptions};

pub use self::collide::Contender;
pub use self::compare::Changes;
pub use self::restore::Restoration;
use crate::command::Run;
use crate::threads::in_shares;
use crate::{Checkout, Result, blocking, folders, refs};

const LARGEST_FILE: u64 = 8 << 20;

#[derive(Clone)]
pub struct Recorder {
    checkout: Checkout,
    common_dir: Option<PathBuf>,
    folder: PathBuf,
}

fn id(own: &git2::Repository, hex: &str) -> Result<Oid> {
    Ok(Oid::from_str_ext(hex, own.object_format())?)
}

fn tree<'a>(own: &'a git2::Repository, hex: &str) -> Result<git2::Tree<'a>> {
    Ok(own.find_object(id(own, hex)?, None)?.peel_to_tree()?)
}

fn entry(tree: &git2::Tree, path: &Path) -> Option<(Oid, i32)> {
    tree.get_path(path).ok().map(|entry| (entry.id(), entry.filemode()))
}

impl Recorder {
    /// `folder` is the recorder's own.
    pub fn of_checkout(checkout: Checkout, common_dir: PathBuf, folder: PathBuf) -> Self {
        Self { checkout, common_dir: Some(common_dir), folder }
    }

    /// For files that are in no repository.
    pub fn of_folder(runner: Runner, files: PathBuf, folder: PathBuf) -> Self {
        Self { checkout: Checkout::apart(runner, folder.clone(), files), common_dir: None, folder }
    }

    pub fn checkout(&self) -> &Checkout {
        &self.checkout
    }

    /// It appears whole, since several calls may be the first.
    fn prepare(&self) -> Result<()> {
        if self.folder.exists() {
            return Ok(());
        }
        let source = self.common_dir.as_deref().map(refs::open).transpose()?;
        let format = source.map_or(ObjectFormat::Sha1, |source| source.object_format());
        let draft = tempfile::tempdir_in(folders::make_canonical(self.folder.parent().unwrap_or(&self.folder))?)?;
        let mut options = RepositoryInitOptions::new();
        git2::Repository::init_opts(draft.path(), options.bare(true).external_template(false).object_format(format))?;
        folders::rename(draft.path(), &self.folder).or_else(|error| self.folder.exists().then_some(()).ok_or(error))
    }

    /// Without the checkout's objects. What is written here never relies on one that git may prune.
    fn open_alone(&self) -> Result<git2::Repository> {
        self.prepare()?;
        refs::open(&self.folder)
    }

    fn open(&self) -> Result<git2::Repository> {
        let own = self.open_alone()?;
        if let Some(common_dir) = &self.common_dir {
            own.odb()?.add_disk_alternate(&common_dir.join("objects").to_string_lossy())?;
        }
        Ok(own)
    }

    async fn with_own<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self, &git2::Repository) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let recorder = self.clone();
        blocking(move || work(&recorder, &recorder.open()?)).await
    }

    /// Git on the checkout's files, with another index and the recorder's objects.
    fn git_on(&self, index: &Path) -> Command {
        let git = self.checkout.git_on(index, ["-c", "core.sparseCheckout=false"]);
        let borrowed = self.common_dir.iter().map(|dir| format!("{:?}", dir.join("objects").to_string_lossy()));
        git.env("GIT_WORK_TREE", &self.checkout.path)
            .env("GIT_OBJECT_DIRECTORY", self.folder.join("objects"))
            .envs(borrowed.map(|quoted| ("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted)))
    }

    /// HEAD, and its latest commit that any of `bases` has.
    pub async fn fork_point(&self, bases: Vec<String>) -> Result<(Option<String>, Option<String>)> {
        match self.common_dir {
            Some(_) => self.checkout.fork_point(bases).await,
            None => self.with_own(|_, _| Ok((None, None))).await,
        }
    }

    /// The files of a commit, or none.
    pub async fn of_commit(&self, commit: Option<String>) -> Result<Recording> {
        self.with_own(move |_, own| {
            let tree = record::baseline(own, commit.as_deref())?.id().to_string();
            Ok(Recording { head: commit, exact: tree.clone(), tree, omitted: None })
        })
        .await
    }

    /// The files under `folder` that are not ignored, named from there.
    pub async fn files_under(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.with_own(|_, _| Ok(())).await?;
        let list = self.checkout.git(["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"]);
        list.env("GIT_WORK_TREE", &self.checkout.path).cwd(folder).timeout(record::PATIENCE).paths().await
    }

    /// Writes recorded files into a new repository, which has no link to the one that they came from.
    pub async fn copy_to(&self, tree: &str, folder: &Path) -> Result<()> {
        fs_err::create_dir_all(folder)?;
        let scratch = tempfile::tempdir_in(&self.folder)?;
        let index = scratch.path().join("index");
        self.git_on(&index).args(["read-tree", tree]).run().await?;
        let write = self.git_on(&index).args(["checkout-index", "--all", "--force", "--quiet", "--prefix"]);
        write.arg(folder.join("")).supervised().run().await?;
        self.checkout.runner.command("git").args(["init", "--quiet", "--template="]).cwd(folder).run().await
    }

    fn object_files(&self) -> Vec<PathBuf> {
        folders::children(&self.folder.join("objects")).iter().flat_map(|folder| folders::children(folder)).collect()
    }

    /// Takes in all that `other` has recorded, by hard links.
    pub async fn inherit(&self, other: &Self) -> Result<()> {
        let other = other.clone();
        self.with_own(move |recorder, _| {
            for file in other.object_files() {
                let Ok(name) = file.strip_prefix(&other.folder) else { continue };
                let link = recorder.folder.join(name);
                fs_err::create_dir_all(link.parent().unwrap_or(&recorder.folder))?;
                // A file that has gone meanwhile was a temporary one.
                fs_err::hard_link(&file, &link)
                    .or_else(|error| (link.exists() || !file.exists()).then_some(()).ok_or(error))?;
            }
            Ok(())
        })
        .await
    }

    /// Makes what is recorded outlast a power cut.
    pub async fn sync(&self) -> Result<()> {
        self.with_own(|recorder, _| {
            let mut paths = recorder.object_files();
            paths.extend(folders::children(&recorder.folder.join("objects")));
            let sync = |paths: &[PathBuf]| {
                Ok(paths.iter().flat_map(std::fs::File::open).try_for_each(|file| file.sync_all())?)
            };
            in_shares(&paths, sync).map(drop)
        })
        .await
    }
}
