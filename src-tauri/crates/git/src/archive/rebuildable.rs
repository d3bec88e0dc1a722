//! The ignored files of folders that a tool can make again are all that an archive may drop.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Archive;
use crate::command::Run;
use crate::{Checkout, Result, blocking, folders, platform};

const IGNORED: [&str; 6] = ["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"];

/// The outermost rebuildable folder that is, or holds, `path`.
pub(super) fn rebuildable_around(top: &Path, path: &Path) -> Option<PathBuf> {
    let inside = path.ancestors().filter(|folder| folder.file_name().is_some());
    inside
        .map(|folder| folder.components().collect())
        .filter(|folder| folders::is_rebuildable(&top.join(folder)))
        .last()
}

impl Checkout {
    /// The rebuildable folders that hold ignored files.
    pub async fn rebuildable(&self) -> Result<Vec<PathBuf>> {
        let (ignored, top) = (self.git(IGNORED).arg("--directory").paths().await?, self.path.clone());
        blocking(move || {
            let found: BTreeSet<_> = ignored.iter().filter_map(|path| rebuildable_around(&top, path)).collect();
            Ok(found.into_iter().collect())
        })
        .await
    }

    /// Whether an ignored folder holds a repository, as `pip install -e` leaves in a virtual environment.
    pub(super) async fn ignores_a_repository(&self) -> Result<bool> {
        let ignored = self.git(IGNORED).env("GIT_WORK_TREE", &self.path).paths().await?;
        Ok(ignored.iter().any(|path| platform::names_folder(path)))
    }
}

impl Archive {
    pub async fn drop_ignored_in(&self, rebuildable: &[PathBuf]) -> Result<()> {
        self.ensure_real()?;
        for some in rebuildable.chunks(500) {
            let (ignored, top) = (self.aside.git(IGNORED).arg("--").args(some).paths().await?, self.aside.path.clone());
            let rebuildable = some.to_vec();
            blocking(move || {
                let mut emptied = BTreeSet::new();
                for file in &ignored {
                    // Git lists a nested repository as a folder. It stays, as do files in read-only folders.
                    if std::fs::remove_file(top.join(file)).is_ok() {
                        emptied.extend(file.ancestors().skip(1));
                    }
                }
                emptied.retain(|folder| rebuildable.iter().any(|outer| folder.starts_with(outer)));
                emptied.iter().rev().for_each(|folder| drop(std::fs::remove_dir(top.join(folder))));
                Ok(())
            })
            .await?;
        }
        Ok(())
    }
}
