//! Where an agent may write without asking.

use std::path::{Component, Path, PathBuf};

use crate::projects::is_agent_settings;

/// These decide what runs, and with which permissions.
const GUARDED_NAMES: [&str; 2] = [".git", ".coppice"];

/// Canonical paths.
#[derive(Clone)]
pub(crate) struct Bounds {
    pub cwd: PathBuf,
    pub checkout: PathBuf,
    pub data_directory: PathBuf,
}

impl Bounds {
    pub(super) fn is_free_to_edit(&self, path: &Path) -> bool {
        let named = self.cwd.join(path);
        let Some(real) = resolve(&named) else { return false };
        let in_data = real.starts_with(&self.data_directory) && !self.checkout.starts_with(&self.data_directory);
        // A guarded name may be a link to an ordinary one, and the reverse.
        let named_as_guarded = named.strip_prefix(&self.checkout).is_ok_and(is_guarded);
        !in_data && !named_as_guarded && real.strip_prefix(&self.checkout).is_ok_and(|inside| !is_guarded(inside))
    }
}

fn is_guarded(relative: &Path) -> bool {
    is_agent_settings(relative)
        || relative.iter().any(|name| GUARDED_NAMES.iter().any(|guarded| name.eq_ignore_ascii_case(guarded)))
}

/// Where a write to `path` would land, though the file may not exist yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let mut real = existing.canonicalize().ok()?;
    for component in path.strip_prefix(existing).ok()?.components() {
        let Component::Normal(name) = component else { return None };
        real.push(name);
    }
    Some(real)
}
