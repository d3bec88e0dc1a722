//! Whether the work in two checkouts of one repository would conflict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use git2::{FileMode, Oid};

use super::record::{baseline, graft};
use super::{Recorder, entry, id, tree};
use crate::{Result, platform, refs};

/// A checkout's work: what differs from its base, committed or not.
pub struct Contender {
    pub recorder: Recorder,
    pub head: String,
    pub tree: String,
    pub paths: BTreeSet<PathBuf>,
}

impl Contender {
    /// A file counts too where the other has made it a folder.
    fn touches(&self, path: &Path) -> bool {
        let next = self.paths.range(path.to_owned()..).next();
        next.is_some_and(|next| next.starts_with(path)) || path.ancestors().any(|folder| self.paths.contains(folder))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (fewer, more) = if self.paths.len() < other.paths.len() { (self, other) } else { (other, self) };
        fewer.paths.iter().any(|path| more.touches(path))
    }

    /// The files that a three-way merge leaves in conflict. It blocks.
    pub fn conflicts_with(&self, other: &Self) -> Result<Vec<String>> {
        let mut shared = refs::open(&self.recorder.checkout.git_dir)?;
        let Ok(ancestor) = shared.merge_base(id(&shared, &self.head)?, id(&shared, &other.head)?) else {
            return Ok(Vec::new());
        };
        // For the merge attributes.
        shared.set_workdir(&self.recorder.checkout.path, false)?;
        let objects = shared.odb()?;
        for side in [self, other] {
            objects.add_disk_alternate(&side.recorder.folder.join("objects").to_string_lossy())?;
        }
        // Nothing that the trial makes reaches the disk.
        objects.add_new_mempack_backend(1000)?;
        shared.set_index(&mut git2::Index::new_ext(shared.object_format())?)?;

        // Trees of the touched files alone make the cost follow the work, and not the repository.
        let empty = baseline(&shared, None)?;
        let narrowed = |hex: &str| -> Result<git2::Tree> {
            let whole = tree(&shared, hex)?;
            let files = self.paths.union(&other.paths).filter_map(|path| {
                let (id, mode): (Oid, i32) = entry(&whole, path)?;
                let modes = [FileMode::Blob, FileMode::BlobExecutable, FileMode::Link, FileMode::Commit];
                Some((path.as_path(), id, modes.into_iter().find(|known| i32::from(*known) == mode)?))
            });
            Ok(shared.find_tree(graft(&shared, &empty, files)?)?)
        };
        let merged = shared.merge_trees(
            &narrowed(&ancestor.to_string())?,
            &narrowed(&self.tree)?,
            &narrowed(&other.tree)?,
            None,
        )?;
        let mut files = BTreeSet::new();
        for conflict in merged.conflicts()?.flatten() {
            let names: Vec<_> =
                [conflict.our, conflict.their, conflict.ancestor].into_iter().flatten().map(|side| side.path).collect();
            // A conflict with what the base has gained meanwhile is not between these two.
            if [self, other].iter().all(|side| names.iter().any(|name| side.touches(platform::path(name)))) {
                files.extend(names.first().map(|name| String::from_utf8_lossy(name).into_owned()));
            }
        }
        Ok(files.into_iter().collect())
    }
}
