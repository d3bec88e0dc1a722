//! The files by which a repository can make an agent run code or widen its permissions.

use std::path::{Path, PathBuf};

use coppice_agents::{SETTINGS_PATHS, settings_as_written};
use coppice_api::{ApiError, ApiResult, Code};
use walkdir::WalkDir;

use crate::worktrees::Place;

const MAX_FILES: usize = 2000;
const MAX_FILE_BYTES: u64 = 4 << 20;

/// Whether a path, relative to a checkout, is or lies in such a file or folder at any depth.
pub(crate) fn is_agent_settings(relative: &Path) -> bool {
    // In lower case, since on most desktops the file system ignores case.
    let path = format!("/{}/", relative.to_string_lossy().to_lowercase());
    SETTINGS_PATHS.iter().any(|settings| path.contains(&format!("/{}/", settings.to_lowercase())))
}

/// Each one that an agent started at `place` would load, relative to the checkout, with its digest.
/// One that cannot be read whole has none, and so is never trusted.
pub(super) async fn find(place: &Place) -> ApiResult<Vec<(PathBuf, Option<String>)>> {
    let (cwd, checkout) = (place.cwd.clone(), place.checkout.clone());
    tokio::task::spawn_blocking(move || walk(&cwd, &checkout)).await.map_err(ApiError::runtime)
}

fn walk(cwd: &Path, checkout: &Path) -> Vec<(PathBuf, Option<String>)> {
    let folders = cwd.ancestors().take_while(|folder| folder.starts_with(checkout));
    let tops = folders.flat_map(|folder| SETTINGS_PATHS.iter().map(move |settings| folder.join(settings)));
    let mut found = Vec::new();
    let mut visits = 0;
    for top in tops.filter(|top| top.exists()) {
        let relative = |path: &Path| path.strip_prefix(checkout).unwrap_or(path).to_owned();
        let entries = WalkDir::new(&top).follow_links(true).sort_by_file_name();
        for entry in entries.into_iter().filter_entry(|entry| entry.file_name() != "node_modules") {
            visits += 1;
            match entry {
                _ if visits > MAX_FILES => return vec![(relative(&top), None)],
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => {
                    let name = relative(entry.path());
                    let small = entry.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES);
                    let content = small.then(|| std::fs::read(entry.path()).ok()).flatten();
                    found.push((
                        name.clone(),
                        content.map(|content| super::digest(&name, &settings_as_written(&content))),
                    ));
                }
                Err(error) => found.push((relative(error.path().unwrap_or(&top)), None)),
            }
        }
    }
    found
}

pub(super) fn unreadable(path: &Path) -> ApiError {
    let message = format!(
        "{} cannot be trusted: it is unreadable, larger than {} MiB, or holds more than {MAX_FILES} files.",
        path.display(),
        MAX_FILE_BYTES >> 20
    );
    ApiError::new(Code::LimitExceeded, message)
        .next_step("Mend it or move it out of the agents' settings, and trust the project again.")
}
