//! What differs between two recordings.

use coppice_api::changes::{ChangedFile, Content, Sides};
use coppice_api::transcript::FileDiff;
use coppice_api::worktrees::FileChange;
use git2::{Delta, DiffFindOptions, DiffOptions, FileMode, Patch};

use super::{LARGEST_FILE, Recorder, id, tree};
use crate::threads::in_shares;
use crate::{Error, Result};

const MOST_DIFFS: usize = 1000;
const PATCH_BYTES: usize = 1 << 20;
const PATCH_BYTES_A_FILE: usize = 64 << 10;
const ANSWER_BYTES: usize = 8 << 20;
const IMAGES: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];
pub(super) const CONTEXT: u32 = 3;

/// Short enough to store, or to put in a message.
#[derive(Default)]
pub struct Changes {
    pub diffs: Vec<FileDiff>,
    /// The totals count what `diffs` leaves out too.
    pub files: u32,
    pub added: u32,
    pub removed: u32,
}

/// A side that is missing is empty.
pub(super) fn content(own: &git2::Repository, side: Option<&str>) -> Result<Vec<u8>> {
    let Some(side) = side else { return Ok(Vec::new()) };
    let (objects, id) = (own.odb()?, id(own, side)?);
    if objects.read_header(id)?.0 as u64 > LARGEST_FILE {
        return Err(Error::Refused(format!("The file is over {} MiB.", LARGEST_FILE >> 20)));
    }
    Ok(objects.read(id)?.data().to_vec())
}

pub(super) fn patch<'a>(before: &'a [u8], after: &'a [u8], context: u32) -> Result<Patch<'a>> {
    let mut options = DiffOptions::new();
    options.context_lines(context).indent_heuristic(true).force_text(true);
    Ok(Patch::from_buffers(before, None, after, None, Some(&mut options))?)
}

fn hunks(own: &git2::Repository, before: Option<&str>, after: Option<&str>, context: u32) -> Result<String> {
    let (before, after) = (content(own, before)?, content(own, after)?);
    let text = String::from_utf8_lossy(&patch(&before, &after, context)?.to_buf()?).into_owned();
    Ok(text.find("\n@@").map(|start| text[start + 1..].to_owned()).unwrap_or_default())
}

fn describe(delta: &git2::DiffDelta) -> ChangedFile {
    let (old, new) = (delta.old_file(), delta.new_file());
    let name = |file: &git2::DiffFile| String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into_owned();
    let side = |file: &git2::DiffFile| (!file.id().is_zero()).then(|| file.id().to_string());
    let change = match delta.status() {
        Delta::Added => FileChange::Added,
        Delta::Deleted => FileChange::Deleted,
        _ => FileChange::Modified,
    };
    let new_mode = change == FileChange::Modified && old.mode() != new.mode();
    ChangedFile {
        path: name(&new),
        renamed_from: (delta.status() == Delta::Renamed).then(|| name(&old)),
        change,
        content: if [old.mode(), new.mode()].contains(&FileMode::Commit) { Content::Submodule } else { Content::Text },
        before: side(&old),
        after: side(&new),
        mode: new_mode.then(|| format!("{:o}", u32::from(new.mode()))),
        added: 0,
        removed: 0,
        viewed: false,
    }
}

fn measure(own: &git2::Repository, mut file: ChangedFile) -> Result<ChangedFile> {
    let is_binary = |bytes: &[u8]| bytes[..bytes.len().min(8000)].contains(&0);
    match [&file.before, &file.after].map(|side| content(own, side.as_deref())) {
        _ if file.content == Content::Submodule => {}
        [Ok(before), Ok(after)] if is_binary(&before) || is_binary(&after) => {
            let extension = file.path.rsplit('.').next().unwrap_or_default().to_lowercase();
            file.content = if IMAGES.contains(&extension.as_str()) { Content::Image } else { Content::Binary };
        }
        [Ok(before), Ok(after)] if before.is_empty() || after.is_empty() => {
            [file.removed, file.added] =
                [before, after].map(|side| side.split_inclusive(|byte| *byte == b'\n').count() as u32);
        }
        [Ok(before), Ok(after)] => {
            let (_, added, removed) = patch(&before, &after, CONTEXT)?.line_stats()?;
            (file.added, file.removed) = (added as u32, removed as u32);
        }
        _ => file.content = Content::Unread,
    }
    Ok(file)
}

impl Recorder {
    fn list(&self, own: &git2::Repository, from: &str, to: &str) -> Result<Vec<ChangedFile>> {
        if from == to {
            return Ok(Vec::new());
        }
        let mut options = DiffOptions::new();
        let mut diff = own.diff_tree_to_tree(
            Some(&tree(own, from)?),
            Some(&tree(own, to)?),
            Some(options.include_typechange(true)),
        )?;
        // A partial clone may lack the content by which renames are found.
        let _ = diff.find_similar(Some(DiffFindOptions::new().renames(true).rename_limit(200)));
        let files: Vec<_> = diff.deltas().map(|delta| describe(&delta)).collect();
        if files.len() < 100 {
            return files.into_iter().map(|file| measure(own, file)).collect();
        }
        let measured = in_shares(&files, |share| {
            let own = self.open()?;
            share.iter().map(|file| measure(&own, file.clone())).collect::<Result<Vec<_>>>()
        });
        Ok(measured?.concat())
    }

    /// From one tree to another.
    pub async fn changed_files(&self, from: &str, to: &str) -> Result<Vec<ChangedFile>> {
        let [from, to] = [from, to].map(str::to_owned);
        self.with_own(move |recorder, own| recorder.list(own, &from, &to)).await
    }

    pub async fn patches(&self, files: Vec<Sides>, context: Option<u32>) -> Result<Vec<String>> {
        self.with_own(move |_, own| {
            let (mut patches, mut bytes) = (Vec::new(), 0);
            for Sides { before, after } in files {
                let patch = hunks(own, before.as_deref(), after.as_deref(), context.unwrap_or(CONTEXT).min(1 << 24))?;
                bytes += patch.len();
                patches.push(patch);
                if bytes > ANSWER_BYTES {
                    break;
                }
            }
            Ok(patches)
        })
        .await
    }

    pub async fn content(&self, id: String) -> Result<Vec<u8>> {
        self.with_own(move |_, own| content(own, Some(&id))).await
    }

    pub async fn changes(&self, from: &str, to: &str) -> Result<Changes> {
        let [from, to] = [from, to].map(str::to_owned);
        self.with_own(move |recorder, own| {
            let (mut changes, mut room) = (Changes::default(), PATCH_BYTES);
            for ChangedFile { path, content, before, after, added, removed, .. } in recorder.list(own, &from, &to)? {
                (changes.files, changes.added) = (changes.files + 1, changes.added + added);
                changes.removed += removed;
                if changes.diffs.len() < MOST_DIFFS {
                    let text =
                        (content == Content::Text).then(|| hunks(own, before.as_deref(), after.as_deref(), CONTEXT));
                    let diff = FileDiff::from_patch(
                        path,
                        &text.transpose()?.unwrap_or_default(),
                        room.min(PATCH_BYTES_A_FILE),
                    );
                    room -= diff.patch.len();
                    changes.diffs.push(diff);
                }
            }
            Ok(changes)
        })
        .await
    }
}
