//! Makes, measures and deletes folders without ever following a symlink.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::threads::in_shares;
use crate::{Error, Result, platform};

/// Whether anything is there, even a dangling symlink.
pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Whether `path` is a folder that is reached through no symlink.
pub fn is_real(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path) && path.is_dir()
}

pub(crate) fn stays_inside(relative: &Path) -> bool {
    relative.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Makes `relative` under `base`, and refuses if a symlink or a file is on the way.
pub fn make_inside(base: &Path, relative: impl AsRef<Path>) -> Result<PathBuf> {
    let mut path = base.to_owned();
    for part in relative.as_ref().components() {
        path.push(part);
        if !matches!(part, Component::Normal(_)) {
            return Err(Error::NotAFolder(path));
        }
        match fs_err::create_dir(&path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
            Err(_) if !fs_err::symlink_metadata(&path)?.is_dir() => return Err(Error::NotAFolder(path)),
            _ => {}
        }
    }
    Ok(path)
}

/// The same, for a folder that only the user may read.
pub fn make_private(base: &Path, relative: impl AsRef<Path>) -> Result<PathBuf> {
    let path = make_inside(base, relative)?;
    platform::set_mode(&path, 0o700)?;
    Ok(path)
}

pub fn make_canonical(folder: &Path) -> Result<PathBuf> {
    fs_err::create_dir_all(folder)?;
    Ok(fs_err::canonicalize(folder)?)
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    Ok(fs_err::rename(from, to)?)
}

/// What is in `folder`; nothing, if it is missing or a symlink leads to it.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = is_real(folder).then(|| folder.read_dir().ok()).flatten();
    entries.into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// Deletes whatever is at `path`, read-only folders included.
pub fn delete(path: &Path) -> Result<()> {
    let Ok(metadata) = path.symlink_metadata() else { return Ok(()) };
    if !metadata.is_dir() {
        return Ok(fs_err::remove_file(path)?);
    }
    match fs_err::remove_dir_all(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            make_writable(path)?;
            Ok(fs_err::remove_dir_all(path)?)
        }
        result => Ok(result?),
    }
}

fn make_writable(folder: &Path) -> io::Result<()> {
    platform::set_mode(folder, 0o700)?;
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            make_writable(&entry.path())?;
        }
    }
    Ok(())
}

/// Totals over everything under a folder. A change to anything there changes them.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Census {
    entries: u64,
    bytes: u64,
    last_change: i64,
    /// What deleting the folder would free.
    pub disk_bytes: u64,
}

impl Census {
    pub fn of(folder: &Path) -> Result<Self> {
        let mut total = Self::default();
        let mut level = Vec::from_iter(is_real(folder).then(|| folder.to_owned()));
        while !level.is_empty() {
            for (census, below) in in_shares(&std::mem::take(&mut level), |folders| Ok(Self::count(folders)))? {
                total.add(census);
                level.extend(below);
            }
        }
        Ok(total)
    }

    pub fn last_change_millis(&self) -> i64 {
        self.last_change / 1_000_000
    }

    pub(crate) fn is_unchanged(&self, now: &Self) -> bool {
        // The blocks that a file takes can change as it is written out.
        Self { disk_bytes: now.disk_bytes, ..*self } == *now
    }

    fn count(folders: &[PathBuf]) -> (Self, Vec<PathBuf>) {
        let (mut total, mut below) = (Self::default(), Vec::new());
        for entry in folders.iter().flat_map(std::fs::read_dir).flatten().flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            let disk_bytes = if platform::is_hard_linked(&metadata) { 0 } else { platform::disk_bytes(&metadata) };
            total.add(Self {
                entries: 1,
                bytes: metadata.len(),
                last_change: platform::changed_at(&metadata),
                disk_bytes,
            });
            if metadata.is_dir() {
                below.push(entry.path());
            }
        }
        (total, below)
    }

    fn add(&mut self, other: Self) {
        self.entries += other.entries;
        self.bytes += other.bytes;
        self.disk_bytes += other.disk_bytes;
        self.last_change = self.last_change.max(other.last_change);
    }
}

/// Whether a tool can make `folder` again: `node_modules`, or one tagged as <https://bford.info/cachedir/> describes.
pub(crate) fn is_rebuildable(folder: &Path) -> bool {
    const SIGNATURE: &[u8] = b"Signature: 8a477f597d28d172789f06886806bc55";
    let tag = folder.join("CACHEDIR.TAG");
    let tagged = || tag.is_file() && std::fs::read(&tag).is_ok_and(|text| text.starts_with(SIGNATURE));
    folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) && (folder.ends_with("node_modules") || tagged())
}
