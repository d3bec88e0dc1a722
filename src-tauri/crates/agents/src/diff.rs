use std::path::Path;
use std::time::Duration;

use coppice_api::transcript::FileDiff;
use similar::TextDiff;

const PATCH_LIMIT: usize = 64 << 10;
/// After this, the diff is still right, but may not be the shortest.
const SEARCH_LIMIT: Duration = Duration::from_millis(100);

/// Relative to `cwd`, if it is inside.
pub(crate) fn shown_path(cwd: &Path, path: &str) -> String {
    let inside = Path::new(path).strip_prefix(cwd).ok().and_then(Path::to_str);
    inside.filter(|inside| !inside.is_empty()).unwrap_or(path).to_owned()
}

pub(crate) fn between(cwd: &Path, path: &str, old: &str, new: &str) -> FileDiff {
    let diff = TextDiff::configure().timeout(SEARCH_LIMIT).diff_lines(old, new);
    from_patch(cwd, path, &diff.unified_diff().to_string())
}

pub(crate) fn from_patch(cwd: &Path, path: &str, patch: &str) -> FileDiff {
    FileDiff::from_patch(shown_path(cwd, path), patch, PATCH_LIMIT)
}
