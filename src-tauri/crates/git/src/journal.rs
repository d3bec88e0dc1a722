//! Records a folder's files from time to time, and tells what changed in between.
//!
//! It is a repository of its own that borrows the checkout's objects, so the checkout's gains nothing and its agent
//! never meets a lock. Nobody else reads it, so libgit2 may write it, which takes a fraction of three git commands.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use coppice_api::transcript::FileDiff;
use coppice_process::{Command, Runner};
use git2::{Delta, DiffOptions, ObjectFormat, RepositoryInitOptions};
use sha2::{Digest, Sha256};

use crate::command::Run;
use crate::repository::copy_index;
use crate::{Checkout, Error, Result, blocking, folders, platform, refs};

const LARGEST_FILE: u64 = 8 << 20;
const MOST_CHANGED_FILES: usize = 20_000;
const MOST_DIFFS: usize = 1000;
const PATCH_BYTES: usize = 1 << 20;
const PATCH_BYTES_A_FILE: usize = 64 << 10;
/// These decide which files count, and when one has changed.
const SETTINGS: [&str; 6] =
    ["core.autocrlf", "core.filemode", "core.symlinks", "core.ignorecase", "core.excludesfile", "core.attributesfile"];
const RULES: [&str; 2] = ["info/exclude", "info/attributes"];

pub struct Journal {
    checkout: Checkout,
    folder: PathBuf,
    own: Arc<Mutex<git2::Repository>>,
}

#[derive(Default)]
pub struct Changes {
    pub diffs: Vec<FileDiff>,
    /// The totals count what `diffs` leaves out too.
    pub files: u32,
    pub added: u32,
    pub removed: u32,
}

fn open(folder: &Path, checkout: &Checkout) -> Result<git2::Repository> {
    let source = (checkout.git_dir != folder).then(|| refs::open(&checkout.git_dir)).transpose()?;
    let format = source.as_ref().map_or(ObjectFormat::Sha1, git2::Repository::object_format);
    let mut options = RepositoryInitOptions::new();
    options.bare(true).external_template(false).object_format(format);
    let mut settings = git2::Repository::init_opts(folder, &options)?.config()?;
    if let Some(source) = source {
        let objects = fs_err::canonicalize(source.commondir().join("objects"))?;
        fs_err::write(folder.join("objects/info/alternates"), platform::bytes(&objects))?;
        for (name, theirs) in RULES.map(|name| (name, source.commondir().join(name))) {
            theirs.is_file().then(|| fs_err::copy(theirs, folder.join(name))).transpose()?;
        }
        let theirs = source.config()?;
        for name in SETTINGS {
            theirs.get_string(name).map_or(Ok(()), |value| settings.set_str(name, &value))?;
        }
    }
    let mut own = refs::open(folder)?;
    own.set_workdir(&checkout.path, false)?;
    own.add_ignore_rule("node_modules/")?;
    Ok(own)
}

/// Gives the tree, and the changed files that it leaves out.
fn write_tree(own: &git2::Repository, top: &Path) -> Result<(String, Vec<PathBuf>)> {
    let (mut index, mut options) = (own.index()?, DiffOptions::new());
    options.include_untracked(true).recurse_untracked_dirs(true).include_typechange(true).ignore_submodules(true);
    let diff = own.diff_index_to_workdir(Some(&index), Some(&mut options))?;
    if diff.deltas().len() > MOST_CHANGED_FILES {
        return Err(Error::Refused(format!("More than {MOST_CHANGED_FILES} files are new or have changed.")));
    }
    let (mut left_out, mut touched) = (Vec::new(), false);
    for delta in diff.deltas() {
        let Some(path) = delta.new_file().path() else { continue };
        let file = top.join(path).symlink_metadata().ok().filter(|_| delta.status() != Delta::Deleted);
        match file {
            _ if platform::names_folder(path) => left_out.push(top.join(path)),
            Some(file) if file.len() > LARGEST_FILE => left_out.push(top.join(path)),
            Some(file) if !file.is_dir() => touched = index.add_path(path).map(|()| true)?,
            _ => touched = index.remove_path(path).map(|()| true)?,
        }
    }
    let tree = index.write_tree()?;
    if touched {
        index.write()?;
    }
    Ok((tree.to_string(), left_out))
}

fn git_for(checkout: &Checkout, folder: &Path) -> Command {
    let readable = ["-c", "index.sparse=false", "-c", "index.skipHash=false"];
    let git = checkout.git_on(&folder.join("index"), readable).env("GIT_WORK_TREE", &checkout.path);
    git.env("GIT_OBJECT_DIRECTORY", folder.join("objects"))
}

impl Journal {
    /// `folder` is the journal's own, and keeps the trees from one use to the next.
    pub async fn of_checkout(checkout: Checkout, folder: PathBuf) -> Result<Self> {
        let (source, own) = (checkout.clone(), folder.clone());
        let opened = blocking(move || {
            ["index.lock", "config.lock"].iter().try_for_each(|left| folders::delete(&own.join(left)))?;
            open(&own, &source)
        });
        let own = Arc::new(Mutex::new(opened.await?));
        if checkout.git_dir != folder && checkout.index().exists() {
            copy_index(&checkout.index(), &folder.join("index"))?;
            // Git writes it out whole, since libgit2 reads no split or sparse index.
            let whole = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--force-write-index", "--refresh"];
            git_for(&checkout, &folder).args(whole).holds().await?;
        }
        Ok(Self { checkout, folder, own })
    }

    /// For files that are in no repository.
    pub async fn of_folder(runner: Runner, files: PathBuf, folder: PathBuf) -> Result<Self> {
        Self::of_checkout(Checkout::apart(runner, folder.clone(), files), folder).await
    }

    async fn with_own<T: Send + 'static>(
        &self,
        work: impl FnOnce(&git2::Repository) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let own = self.own.clone();
        blocking(move || work(&own.lock().unwrap_or_else(PoisonError::into_inner))).await
    }

    /// Gives the tree of all that is not ignored, and a digest of what no tree holds: large files, and work in submodules.
    pub async fn record(&self) -> Result<(String, String)> {
        let top = self.checkout.path.clone();
        let (tree, mut rest) = self.with_own(move |own| write_tree(own, &top)).await?;
        let mut waiting = self.checkout.submodules();
        while let Some(submodule) = waiting.pop() {
            let changes = submodule.changes().await?.into_iter().filter(|change| !change.is_ignored());
            rest.extend(changes.map(|change| submodule.path.join(change.path)));
            rest.push(submodule.git_dir.join("logs/HEAD"));
            waiting.extend(submodule.submodules());
        }
        Ok((tree, stamp(&rest)))
    }

    pub async fn changes(&self, from: &str, to: &str) -> Result<Changes> {
        let trees = [from, to].map(str::to_owned);
        let changes = self.with_own(move |own| {
            let [from, to] = trees.map(|tree| own.revparse_single(&tree)?.peel_to_tree());
            describe(&own.diff_tree_to_tree(Some(&from?), Some(&to?), None)?)
        });
        changes.await
    }

    /// Writes the files last recorded into a new repository, which has no link to the one that they came from.
    pub async fn copy_to(&self, folder: &Path) -> Result<()> {
        fs_err::create_dir_all(folder)?;
        let write =
            git_for(&self.checkout, &self.folder).args(["checkout-index", "--all", "--force", "--quiet", "--prefix"]);
        write.arg(folder.join("")).supervised().run().await?;
        self.checkout.runner.command("git").args(["init", "--quiet", "--template="]).cwd(folder).run().await
    }
}

fn stamp(files: &[PathBuf]) -> String {
    let stamped = files.iter().fold(Sha256::new(), |digest, file| {
        let changed_at = file.symlink_metadata().map_or(0, |metadata| platform::changed_at(&metadata));
        digest.chain_update(platform::bytes(file)).chain_update(changed_at.to_le_bytes())
    });
    format!("{:x}", stamped.finalize())
}

fn describe(diff: &git2::Diff) -> Result<Changes> {
    let (mut changes, mut room) = (Changes::default(), PATCH_BYTES);
    for (index, delta) in diff.deltas().enumerate() {
        let path = String::from_utf8_lossy(delta.new_file().path_bytes().unwrap_or_default()).into_owned();
        let mut file = FileDiff { path, patch: String::new(), added: 0, removed: 0, truncated: false };
        if let Some(mut patch) = git2::Patch::from_diff(diff, index)? {
            let text = String::from_utf8_lossy(&patch.to_buf()?).into_owned();
            file = FileDiff::from_patch(file.path, &text, room.min(PATCH_BYTES_A_FILE));
        }
        room -= file.patch.len();
        changes.files += 1;
        changes.added += file.added;
        changes.removed += file.removed;
        changes.diffs.extend((index < MOST_DIFFS).then_some(file));
    }
    Ok(changes)
}
