//! The little that drivers read from the folder in which an agent works.

use std::fs;
use std::path::{Path, PathBuf};

const TEXT_LIMIT: u64 = 4 << 20;
const INSTRUCTIONS_LIMIT: usize = 64 << 10;

/// From the top of the checkout down to `cwd`, which is where agents look for settings and instructions.
pub(crate) fn folders(cwd: &Path) -> Vec<&Path> {
    let depth = cwd.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    let mut folders: Vec<_> = cwd.ancestors().take(depth + 1).collect();
    folders.reverse();
    folders
}

/// `None` for anything but a plain file of modest size.
pub(crate) fn read_text(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= TEXT_LIMIT)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}

/// In each folder, the first of `names` that is there. A link that leads out of the checkout does not count.
pub(crate) fn instruction_files(cwd: &Path, names: &[&str]) -> Vec<PathBuf> {
    let folders = folders(cwd);
    let Ok(top) = folders[0].canonicalize() else { return Vec::new() };
    let inside = |file: &PathBuf| file.canonicalize().is_ok_and(|real| real.starts_with(&top));
    folders.iter().filter_map(|folder| names.iter().map(|name| folder.join(name)).find(inside)).collect()
}

/// The text of those files, for an agent that reads none from a project that is not trusted.
pub(crate) fn instructions(cwd: &Path, names: &[&str]) -> Option<String> {
    let quote = |file: PathBuf| {
        let text = read_text(&file)?;
        let text = text[..text.floor_char_boundary(INSTRUCTIONS_LIMIT)].trim_start_matches('\u{feff}');
        Some(format!(
            "The project's own instructions, from {}:\n<instructions>\n{text}\n</instructions>\n",
            file.display()
        ))
    };
    instruction_files(cwd, names).into_iter().filter_map(quote).reduce(|all, next| all + &next)
}

/// The folder with the repository's hooks and config, which all its worktrees share.
pub(crate) fn shared_git_folder(cwd: &Path) -> Option<PathBuf> {
    let top = folders(cwd)[0];
    let link = read_text(&top.join(".git"));
    let own = top.join(link.as_deref().and_then(|link| link.trim_end().strip_prefix("gitdir: ")).unwrap_or(".git"));
    own.join(read_text(&own.join("commondir")).unwrap_or_default().trim_end()).canonicalize().ok()
}
