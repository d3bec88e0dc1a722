//! Returns files to a recording. It overwrites only what another recording holds.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use coppice_api::checkpoints::Recording;
use git2::{DiffOptions, FileMode, Oid};

use super::compare::{CONTEXT, content, patch};
use super::record::{Omitted, baseline};
use super::{Recorder, entry, tree};
use crate::command::Run;
use crate::{Error, Result, folders, platform};

/// What a restore would do.
#[derive(Default)]
pub struct Restoration {
    deleted: Vec<PathBuf>,
    /// Files that differed from HEAD, and come back byte for byte.
    exact: Vec<(PathBuf, Oid, FileMode)>,
    /// Files as HEAD had them, which git writes through its filters.
    committed: Vec<(PathBuf, Oid, FileMode)>,
    /// Those that differ and stay, because one of the two recordings lacks them.
    pub skipped: Vec<PathBuf>,
}

impl Restoration {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.deleted.iter().chain(self.exact.iter().chain(&self.committed).map(|(path, ..)| path))
    }
}

fn covers(listed: &HashSet<PathBuf>, path: &Path) -> bool {
    path.ancestors().any(|folder| listed.contains(folder))
}

fn plan(top: &Path, own: &git2::Repository, now: &Recording, to: &Recording, only: &[PathBuf]) -> Result<Restoration> {
    let (omitted_now, omitted_then) = (Omitted::of(own, now)?, Omitted::of(own, to)?);
    let mut plan = Restoration::default();
    plan.skipped.extend(omitted_now.unread.iter().filter(|path| only.is_empty() || only.contains(path)).cloned());
    let [unsaved, unknown] =
        [omitted_now, omitted_then].map(|each| HashSet::from_iter([each.ignored, each.unread].concat()));
    let [present, wanted] = [tree(own, &now.exact)?, tree(own, &to.exact)?];
    let [head_now, head_then] = [baseline(own, now.head.as_deref())?, baseline(own, to.head.as_deref())?];
    let diff =
        own.diff_tree_to_tree(Some(&present), Some(&wanted), Some(DiffOptions::new().include_typechange(true)))?;
    for delta in diff.deltas() {
        let (old, new) = (delta.old_file(), delta.new_file());
        let Some(path) = new.path().filter(|path| only.is_empty() || only.iter().any(|one| one == path)) else {
            continue;
        };
        let is_odd = !folders::stays_inside(path) || path.iter().any(|name| name.eq_ignore_ascii_case(".git"));
        let is_unsaved = covers(&unsaved, path) && folders::exists(&top.join(path));
        if is_odd || is_unsaved || covers(&unknown, path) || [old.mode(), new.mode()].contains(&FileMode::Commit) {
            plan.skipped.push(path.to_owned());
            continue;
        }
        let is_in = |head: &git2::Tree, id| entry(head, path).is_some_and(|(committed, _)| committed == id);
        // Reading an object proves that it is whole, before anything relies on it.
        for (id, head) in [(old.id(), &head_now), (new.id(), &head_then)] {
            (!id.is_zero() && !is_in(head, id)).then(|| own.find_blob(id)).transpose()?;
        }
        match (path.to_owned(), new.id(), new.mode()) {
            (path, id, _) if id.is_zero() => plan.deleted.push(path),
            file if is_in(&head_then, file.1) => plan.committed.push(file),
            file => plan.exact.push(file),
        }
    }
    plan.skipped.sort();
    plan.skipped.dedup();
    Ok(plan)
}

fn delete(top: &Path, path: &Path) -> Result<()> {
    let file = top.join(path);
    if file.parent().is_some_and(folders::is_real) && file.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
        fs_err::remove_file(&file)?;
    }
    Ok(())
}

/// Makes the folders above a file. Something unrecorded may be in the way, and then the file is left out.
fn has_room(top: &Path, path: &Path) -> bool {
    let is_folder = || top.join(path).symlink_metadata().is_ok_and(|found| found.is_dir());
    folders::make_inside(top, path.parent().unwrap_or(Path::new(""))).is_ok()
        && (!is_folder() || std::fs::remove_dir(top.join(path)).is_ok())
}

/// The file is replaced whole, and keeps who may read it.
fn write(file: &Path, bytes: &[u8], mode: FileMode) -> Result<()> {
    if mode == FileMode::Link {
        folders::delete(file)?;
        return Ok(platform::symlink(platform::path(bytes), file)?);
    }
    let before = file.symlink_metadata().ok().filter(std::fs::Metadata::is_file);
    let plain = before.map_or(0o644, |found| platform::mode(&found)) & 0o666;
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(bytes)?;
    platform::set_mode(
        draft.path(),
        if mode == FileMode::BlobExecutable { plain | (plain & 0o444) >> 2 } else { plain },
    )?;
    Ok(draft.persist(file).map(drop).map_err(std::io::Error::from)?)
}

impl Recorder {
    /// From the files as they are in `now`. With no paths in `only`, it covers them all.
    pub async fn plan_restore(&self, now: &Recording, to: &Recording, only: Vec<PathBuf>) -> Result<Restoration> {
        let (now, to) = (now.clone(), to.clone());
        self.with_own(move |recorder, own| plan(&recorder.checkout.path, own, &now, &to, &only)).await
    }

    /// A folder that this empties goes too, unless it holds `keep`. Gives the files that were skipped.
    pub async fn restore(&self, mut plan: Restoration, keep: &Path) -> Result<Vec<PathBuf>> {
        let keep = keep.to_owned();
        let written = self.with_own(move |recorder, own| {
            let top = &recorder.checkout.path;
            for path in &plan.deleted {
                delete(top, path)?;
                let above = path.ancestors().skip(1).map(|folder| top.join(folder));
                let _ = above
                    .take_while(|folder| !keep.starts_with(folder) && folder != top)
                    .try_for_each(std::fs::remove_dir);
            }
            for files in [&mut plan.exact, &mut plan.committed] {
                plan.skipped.extend(files.extract_if(.., |(path, ..)| !has_room(top, path)).map(|(path, ..)| path));
            }
            for (path, id, mode) in &plan.exact {
                write(&top.join(path), own.find_blob(*id)?.content(), *mode)?;
            }
            Ok(plan)
        });
        let Restoration { committed, skipped, .. } = written.await?;
        if !committed.is_empty() {
            let line = |(path, id, mode): &(PathBuf, Oid, FileMode)| {
                [format!("{:o} {id}\t", u32::from(*mode)).as_bytes(), platform::bytes(path), b"\0"].concat()
            };
            let scratch = tempfile::tempdir_in(&self.folder)?;
            let git = || self.checkout.git_on(&scratch.path().join("index"), ["-c", "core.sparseCheckout=false"]);
            let entries: Vec<u8> = committed.iter().flat_map(line).collect();
            git().args(["update-index", "-z", "--index-info"]).stdin(entries).run().await?;
            git().env("GIT_WORK_TREE", &self.checkout.path).args(["checkout-index", "--all", "--force"]).run().await?;
        }
        Ok(skipped)
    }

    /// Whether these files are the same in both.
    pub async fn agree(&self, one: &Recording, other: &Recording, paths: Vec<PathBuf>) -> Result<bool> {
        let (one, other) = (one.tree.clone(), other.tree.clone());
        self.with_own(move |_, own| {
            let (one, other) = (tree(own, &one)?, tree(own, &other)?);
            Ok(paths.iter().all(|path| entry(&one, path) == entry(&other, path)))
        })
        .await
    }

    /// Puts back the lines that one hunk of the diff from `before` to the file in `now` replaced.
    pub async fn revert_hunk(&self, now: &Recording, path: PathBuf, before: String, hunk: usize) -> Result<()> {
        let now = now.clone();
        self.with_own(move |recorder, own| {
            let refused = |why: &str| Error::Refused(format!("{} {why}.", path.display()));
            let file = recorder.checkout.path.join(&path);
            let (id, mode) = entry(&tree(own, &now.tree)?, &path).ok_or_else(|| refused("is gone"))?;
            let (old, new) = (content(own, Some(&before))?, content(own, Some(&id.to_string()))?);
            let on_disk = folders::is_real(file.parent().unwrap_or(&file)) && !file.is_symlink();
            let on_disk = on_disk.then(|| fs_err::read(&file)).transpose()?.ok_or_else(|| refused("is a symlink"))?;
            let bare = |bytes: &[u8]| bytes.iter().copied().filter(|byte| *byte != b'\r').collect::<Vec<_>>();
            if bare(&on_disk) != bare(&new) {
                return Err(refused("is not as the diff shows it"));
            }
            let diff = patch(&old, &new, CONTEXT)?;
            let (hunk, _) = diff.hunk(hunk).map_err(|_| refused("has no such hunk"))?;
            let range = |start: u32, count: u32| {
                let start = (start - u32::from(count > 0)) as usize;
                start..start + count as usize
            };
            let lines =
                |bytes: &[u8]| bytes.split_inclusive(|byte| *byte == b'\n').map(<[u8]>::to_vec).collect::<Vec<_>>();
            let mut result = lines(&on_disk);
            let mut returning = lines(&old)[range(hunk.old_start(), hunk.old_lines())].to_vec();
            // Git has taken this file's CRLF for LF.
            for line in returning.iter_mut().filter(|line| on_disk != new && line.ends_with(b"\n")) {
                line.insert(line.len() - 1, b'\r');
            }
            result.splice(range(hunk.new_start(), hunk.new_lines()), returning);
            write(&file, &result.concat(), if mode == 0o100755 { FileMode::BlobExecutable } else { FileMode::Blob })
        })
        .await
    }
}
