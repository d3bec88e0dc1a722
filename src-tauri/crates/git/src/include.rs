//! Copies the untracked files that `.worktreeinclude` names.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use crate::command::Run;
use crate::{Checkout, Error, Result, blocking, folders, platform};

const LIST: &str = ".worktreeinclude";

impl Checkout {
    /// The untracked files here that the list matches.
    pub(crate) async fn included(&self) -> Result<Vec<PathBuf>> {
        if !self.path.join(LIST).is_file() {
            return Ok(Vec::new());
        }
        let patterns = String::from_utf8_lossy(&fs_err::read(self.path.join(LIST))?).into_owned();
        let mut untracked = self.git(["ls-files", "-z", "--others", "--directory"]).paths().await?;
        // Searching `node_modules` for `.env` would be slow, and would find other people's files.
        untracked.retain(|path| {
            let named = path.file_name().is_some_and(|name| patterns.contains(&*name.to_string_lossy()));
            named || !folders::is_rebuildable(&self.path.join(path))
        });
        let mut files = Vec::new();
        for some in untracked.chunks(500) {
            let matching =
                ["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-from", LIST, "--"];
            files.extend(self.git(matching).args(some).paths().await?);
        }
        Ok(files)
    }

    /// Deletes the copies in `to`, so that they can be made afresh.
    pub async fn remove_included(&self, to: &Checkout) -> Result<()> {
        let tracked: HashSet<_> = to.git(["ls-files", "-z"]).paths().await?.into_iter().collect();
        let copies =
            self.included().await?.into_iter().filter(|file| !tracked.contains(file)).map(|file| to.path.join(file));
        copies
            .filter(|copy| copy.parent().is_some_and(folders::is_real) && copy.is_file())
            .try_for_each(|copy| folders::delete(&copy))
    }

    /// Never replaces a file of `to`. Gives those left out because a symlink would lead outside.
    pub async fn copy_included(&self, to: &Checkout) -> Result<Vec<PathBuf>> {
        let (files, from, to) = (self.included().await?, self.path.clone(), to.path.clone());
        blocking(move || {
            let mut left_out = Vec::new();
            for file in files {
                match copy(&from, &to, &file) {
                    Err(Error::NotAFolder(_)) => left_out.push(file),
                    result => result?,
                }
            }
            Ok(left_out)
        })
        .await
    }
}

fn copy(from: &Path, to: &Path, file: &Path) -> Result<()> {
    let (source, folder) = (from.join(file), file.parent().unwrap_or(Path::new("")));
    let Ok(metadata) = source.symlink_metadata() else { return Ok(()) };
    let link = metadata.is_symlink().then(|| fs_err::read_link(&source)).transpose()?;
    if link.as_ref().is_some_and(|target| leads_outside(from, folder, target)) {
        return Err(Error::NotAFolder(source));
    }
    folders::make_inside(to, folder)?;
    let copy = to.join(file);
    match link {
        _ if folders::exists(&copy) => {}
        Some(target) => platform::symlink(target, copy)?,
        // The standard copy is a reflink wherever the file system has them.
        None if metadata.is_file() => drop(fs_err::copy(source, copy)?),
        None => {}
    }
    Ok(())
}

fn leads_outside(top: &Path, folder: &Path, target: &Path) -> bool {
    let climbs = target.components().take_while(|part| *part == Component::ParentDir).count();
    let resolves_outside = top.join(folder).join(target).canonicalize().is_ok_and(|real| !real.starts_with(top));
    target.is_absolute() || climbs > folder.components().count() || resolves_outside
}
