//! Stores a file's bytes, and reads a file again only once it has changed.

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use git2::{FileMode, Oid};

use super::Recorder;
use super::batch::Batch;
use crate::{Result, platform};

const MOST_REMEMBERED: usize = 50_000;
/// Some disks keep times no finer than this, so a younger file could change again without its time doing so.
const SETTLED_MILLIS: i64 = 2000;

#[derive(Clone)]
pub(super) struct Hashed {
    pub path: PathBuf,
    pub mode: FileMode,
    pub exact: Oid,
    pub converted: Oid,
    pub has_crlf: bool,
}

struct Remembered {
    changed_at: i64,
    id: Oid,
    has_crlf: bool,
}

static REMEMBERED: LazyLock<Mutex<HashMap<PathBuf, Remembered>>> = LazyLock::new(Mutex::default);

/// Nothing for a file that cannot be read.
pub(super) fn hash(
    recorder: &Recorder,
    batch: &mut Batch,
    path: &Path,
    mode: Option<FileMode>,
    found: &Metadata,
) -> Result<Option<Hashed>> {
    let remembered = || REMEMBERED.lock().unwrap_or_else(PoisonError::into_inner);
    let (file, changed_at) = (recorder.checkout.path.join(path), platform::changed_at(found));
    let mode = mode.unwrap_or(match platform::mode(found) & 0o100 {
        _ if found.is_symlink() => FileMode::Link,
        0 => FileMode::Blob,
        _ => FileMode::BlobExecutable,
    });
    let hashed = |id, has_crlf| Some(Hashed { path: path.to_owned(), mode, exact: id, converted: id, has_crlf });
    let known =
        remembered().get(&file).filter(|known| known.changed_at == changed_at).map(|known| (known.id, known.has_crlf));
    if let Some((id, has_crlf)) = known.filter(|(id, _)| batch.is_stored(*id)) {
        return Ok(hashed(id, has_crlf));
    }
    let settled = coppice_api::now() - changed_at / 1_000_000 > SETTLED_MILLIS;
    let content = match found.is_symlink() {
        true => file.read_link().map(|target| platform::bytes(&target).to_vec()),
        false => std::fs::read(&file),
    };
    let Ok(content) = content else { return Ok(None) };
    let has_crlf = found.is_file() && content.contains(&b'\r') && !content.contains(&0);
    let id = batch.add(content)?;
    if settled {
        let mut remembered = remembered();
        if remembered.len() >= MOST_REMEMBERED {
            *remembered = HashMap::new();
        }
        remembered.insert(file, Remembered { changed_at, id, has_crlf });
    }
    Ok(hashed(id, has_crlf))
}
