//! Records a folder's files from time to time, and tells what changed in between.
//!
//! It has an index and objects of its own, so the repository gains nothing and the agent never meets a lock.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use coppice_api::transcript::FileDiff;
use coppice_process::{Command, Runner};
use sha2::{Digest, Sha256};

use crate::command::Run;
use crate::repository::copy_index;
use crate::{Checkout, Error, Result, folders, platform};

const LARGEST_FILE: u64 = 8 << 20;
const MOST_CHANGED_FILES: usize = 20_000;
const MOST_DIFFS: usize = 1000;
const PATCH_BYTES: usize = 1 << 20;
const PATCH_BYTES_A_FILE: usize = 64 << 10;

pub struct Journal {
    checkout: Checkout,
    folder: PathBuf,
    /// The tree of the index, while this value knows it.
    tree: Option<String>,
}

#[derive(Default)]
pub struct Changes {
    pub diffs: Vec<FileDiff>,
    /// The totals count what `diffs` leaves out too.
    pub files: u32,
    pub added: u32,
    pub removed: u32,
}

impl Journal {
    /// `folder` is the journal's own, and keeps it from one use to the next.
    pub fn of_checkout(checkout: Checkout, folder: PathBuf) -> Result<Self> {
        let journal = Self { checkout, folder, tree: None };
        fs_err::create_dir_all(journal.objects().join("info"))?;
        let shared = fs_err::canonicalize(journal.checkout.common_dir().join("objects"))?;
        fs_err::write(journal.objects().join("info/alternates"), platform::bytes(&shared))?;
        Ok(journal)
    }

    /// For files that are in no repository.
    pub async fn of_folder(runner: Runner, files: PathBuf, folder: PathBuf) -> Result<Self> {
        fs_err::create_dir_all(&folder)?;
        runner.command("git").args(["init", "--quiet", "--bare", "--template="]).cwd(&folder).run().await?;
        Ok(Self { checkout: Checkout::apart(runner, folder.clone(), files), folder, tree: None })
    }

    fn objects(&self) -> PathBuf {
        self.folder.join("objects")
    }

    fn index(&self) -> PathBuf {
        self.folder.join("files")
    }

    fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let settings = ["-c", "core.safecrlf=false", "-c", "core.fsync=none", "-c", "index.skipHash=true"];
        let git = self.checkout.git_on(&self.index(), settings).env("GIT_WORK_TREE", &self.checkout.path);
        git.env("GIT_OBJECT_DIRECTORY", self.objects()).args(args)
    }

    /// Gives the tree of all that is not ignored, and a digest of what no tree holds: large files and submodules' edits.
    pub async fn record(&mut self) -> Result<(String, String)> {
        let known = self.tree.take();
        if known.is_none() {
            // A git that was cut off leaves its lock.
            folders::delete(&self.index().with_extension("lock"))?;
            if !self.index().exists() && self.checkout.index().exists() {
                copy_index(&self.checkout.index(), &self.index())?;
            }
        }
        let list = ["ls-files", "-z", "--modified", "--others", "--exclude-standard", "--exclude=node_modules/"];
        let changed = BTreeSet::from_iter(self.git(list).paths().await?);
        if changed.len() > MOST_CHANGED_FILES {
            return Err(Error::Refused(format!("More than {MOST_CHANGED_FILES} files are new or have changed.")));
        }
        let (mut paths, mut rest) = (Vec::new(), self.edits_in_submodules().await?);
        for path in changed {
            let file = self.checkout.path.join(&path);
            if platform::names_folder(&path) || file.symlink_metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
                rest.push(file);
            } else {
                paths.extend([platform::bytes(&path), b"\0"].concat());
            }
        }
        let tree = match known {
            Some(tree) if paths.is_empty() => tree,
            _ => {
                let update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
                self.git(update).stdin(paths).run().await?;
                self.git(["write-tree", "--missing-ok"]).line().await?
            }
        };
        Ok((self.tree.insert(tree).clone(), stamp(&rest)))
    }

    async fn edits_in_submodules(&self) -> Result<Vec<PathBuf>> {
        let (mut waiting, mut edited) = (self.checkout.submodules(), Vec::new());
        while let Some(submodule) = waiting.pop() {
            let changes = submodule.changes().await?.into_iter().filter(|change| !change.is_ignored());
            edited.extend(changes.map(|change| submodule.path.join(change.path)));
            waiting.extend(submodule.submodules());
        }
        Ok(edited)
    }

    pub async fn changes(&self, from: &str, to: &str) -> Result<Changes> {
        if from == to {
            return Ok(Changes::default());
        }
        let (objects, trees) = (self.objects(), [from, to].map(str::to_owned));
        let changes = self.checkout.read(move |repository| {
            repository.odb()?.add_disk_alternate(&objects.to_string_lossy())?;
            // A diff would read the checkout's index for attributes, and libgit2 cannot read every kind.
            repository.set_index(&mut git2::Index::new_ext(repository.object_format())?)?;
            let [from, to] = trees.map(|tree| repository.revparse_single(&tree)?.peel_to_tree());
            describe(&repository.diff_tree_to_tree(Some(&from?), Some(&to?), None)?)
        });
        changes.await
    }

    /// Writes the files last recorded into a new repository, which has no link to the one that they came from.
    pub async fn copy_to(&self, folder: &Path) -> Result<()> {
        fs_err::create_dir_all(folder)?;
        let write = self.git(["checkout-index", "--all", "--force", "--quiet", "--prefix"]).arg(folder.join(""));
        write.supervised().run().await?;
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
