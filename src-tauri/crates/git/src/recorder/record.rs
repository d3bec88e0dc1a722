//! One `git status` says what differs from HEAD, and only that is read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use coppice_api::checkpoints::Recording;
use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid};
use sha2::{Digest, Sha256};

use super::batch::Batch;
use super::hashing::{self, Hashed};
use super::{LARGEST_FILE, Recorder, entry, id, tree};
use crate::command::{Run, fields};
use crate::threads::in_shares;
use crate::{Error, Result, blocking, platform};

pub(super) const PATIENCE: Duration = Duration::from_secs(30);
const MOST_FILES: usize = 20_000;
const MOST_BYTES: u64 = 256 << 20;

#[derive(Default)]
struct Status {
    head: Option<String>,
    /// Each with its mode, if git knows that better than the disk does.
    present: BTreeMap<PathBuf, Option<FileMode>>,
    gone: Vec<PathBuf>,
    omitted: Omitted,
}

#[derive(Default)]
pub(super) struct Omitted {
    pub ignored: Vec<PathBuf>,
    /// Large files, submodules, other repositories, and `node_modules` that nothing ignores.
    pub unread: Vec<PathBuf>,
}

impl Omitted {
    fn write(&self, own: &git2::Repository) -> Result<Option<String>> {
        let marked = self.ignored.iter().map(|path| (b"!", path)).chain(self.unread.iter().map(|path| (b"?", path)));
        let list: Vec<u8> = marked.flat_map(|(mark, path)| [mark, platform::bytes(path), b"\0"].concat()).collect();
        Ok((!list.is_empty()).then(|| own.blob(&list)).transpose()?.map(|id| id.to_string()))
    }

    pub fn of(own: &git2::Repository, recording: &Recording) -> Result<Self> {
        let mut omitted = Self::default();
        if let Some(list) = &recording.omitted {
            for field in fields(own.find_blob(id(own, list)?)?.content()) {
                let kind = if field[0] == b'!' { &mut omitted.ignored } else { &mut omitted.unread };
                kind.push(platform::path(&field[1..]).into());
            }
        }
        Ok(omitted)
    }
}

fn packages_above(path: &Path) -> Option<&Path> {
    path.ancestors().filter(|folder| folder.ends_with("node_modules")).last()
}

/// Reads `--porcelain=v2`.
fn parse(output: &[u8]) -> Status {
    let mut status = Status::default();
    for line in fields(output) {
        let (count, mode_at) = match line[0] {
            b'1' => (9, 5),
            b'u' => (11, 6),
            _ => (2, 0),
        };
        let words: Vec<&[u8]> = line.splitn(count, |byte| *byte == b' ').collect();
        let path = platform::path(words[words.len() - 1]).to_owned();
        match words.get(mode_at).copied().unwrap_or_default() {
            b"#" => {
                let commit = line.strip_prefix(b"# branch.oid ").filter(|commit| *commit != b"(initial)");
                status.head = status.head.or(commit.map(|commit| String::from_utf8_lossy(commit).into_owned()));
            }
            b"!" => status.omitted.ignored.push(path),
            b"?" => match packages_above(&path) {
                Some(packages) => status.omitted.unread.push(packages.to_owned()),
                None if platform::names_folder(&path) => status.omitted.unread.push(path),
                None => drop(status.present.insert(path, None)),
            },
            b"000000" => status.gone.push(path),
            b"160000" => status.omitted.unread.push(path),
            b"100755" => drop(status.present.insert(path, Some(FileMode::BlobExecutable))),
            b"120000" => drop(status.present.insert(path, Some(FileMode::Link))),
            _ => drop(status.present.insert(path, Some(FileMode::Blob))),
        }
    }
    status.omitted.unread.dedup();
    status
}

pub(super) fn baseline<'a>(own: &'a git2::Repository, commit: Option<&str>) -> Result<git2::Tree<'a>> {
    commit.map_or_else(|| Ok(own.find_tree(own.treebuilder(None)?.write()?)?), |commit| tree(own, commit))
}

pub(super) fn graft<'a>(
    own: &git2::Repository,
    onto: &git2::Tree,
    files: impl IntoIterator<Item = (&'a Path, Oid, FileMode)>,
) -> Result<Oid> {
    let (mut update, mut any) = (TreeUpdateBuilder::new(), false);
    for (path, id, mode) in files {
        update.upsert(path, id, mode)?;
        any = true;
    }
    Ok(if any { update.create_updated(own, onto)? } else { onto.id() })
}

impl Recorder {
    pub async fn record(&self) -> Result<Recording> {
        if self.folder.starts_with(&self.checkout.path) {
            return Err(Error::Refused("The folder holds Coppice's own data, so its files are not recorded.".into()));
        }
        if self.common_dir.is_none() {
            self.with_own(|_, _| Ok(())).await?;
        }
        let status = self.checkout.status("--porcelain=v2").args(["--branch", "--no-ahead-behind"]);
        // The repository opens while git runs.
        let recorder = self.clone();
        let (status, own) = tokio::try_join!(status.timeout(PATIENCE).bytes(), blocking(move || recorder.open()))?;
        let recorder = self.clone();
        let (own, status, mut files) = blocking(move || {
            let mut status = parse(&status);
            let files = recorder.read_files(&own, &mut status)?;
            Ok((own, status, files))
        })
        .await?;
        self.convert_line_ends(&mut files).await?;
        blocking(move || assemble(&own, status, &files)).await
    }

    fn read_files(&self, own: &git2::Repository, status: &mut Status) -> Result<Vec<Hashed>> {
        let too_much = || {
            let limits = format!("More than {MOST_FILES} files, or {} MiB, are new or have changed.", MOST_BYTES >> 20);
            Err(Error::Refused(format!("{limits} Add what is generated to .gitignore.")))
        };
        if status.present.len() > MOST_FILES {
            return too_much();
        }
        let (mut wanted, mut bytes) = (Vec::new(), 0);
        for (path, mode) in std::mem::take(&mut status.present) {
            match self.checkout.path.join(&path).symlink_metadata() {
                Ok(found) if found.len() <= LARGEST_FILE && (found.is_file() || found.is_symlink()) => {
                    bytes += found.len();
                    wanted.push((path, mode, found));
                }
                Ok(_) => status.omitted.unread.push(path),
                Err(_) => status.gone.push(path),
            }
        }
        if bytes > MOST_BYTES {
            return too_much();
        }
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let shares = in_shares(&wanted, |share| {
            let mut batch = Batch::new(self)?;
            let hashed = share
                .iter()
                .map(|(path, mode, found)| hashing::hash(self, &mut batch, path, *mode, found))
                .collect::<Result<Vec<_>>>()?;
            batch.write().map(|()| hashed)
        })?;
        let (mut files, head) = (Vec::new(), baseline(own, status.head.as_deref())?);
        for ((path, ..), hashed) in wanted.into_iter().zip(shares.into_iter().flatten()) {
            let Some(mut hashed) = hashed else {
                status.omitted.unread.push(path);
                continue;
            };
            // Git leaves the line ends alone in a file that was committed with carriage returns.
            let committed = || own.find_blob(entry(&head, &path)?.0).ok();
            hashed.has_crlf = hashed.has_crlf && committed().is_none_or(|blob| !blob.content().contains(&b'\r'));
            files.push(hashed);
        }
        Ok(files)
    }

    /// Only git knows whether it would commit a file's CRLF as LF.
    async fn convert_line_ends(&self, files: &mut [Hashed]) -> Result<()> {
        let fits_a_line = |file: &Hashed| !platform::bytes(&file.path).contains(&b'\n');
        let mut files: Vec<_> = files.iter_mut().filter(|file| file.has_crlf && fits_a_line(file)).collect();
        if files.is_empty() {
            return Ok(());
        }
        let paths: Vec<u8> =
            files.iter().flat_map(|file| [b"./", platform::bytes(&file.path), b"\n"].concat()).collect();
        let hash = self.git_on(&self.checkout.index()).args(["-c", "core.safecrlf=false", "hash-object", "-w"]);
        for (file, hex) in files.iter_mut().zip(hash.arg("--stdin-paths").stdin(paths).line().await?.lines()) {
            file.converted = Oid::from_str_ext(hex, file.exact.object_format())?;
        }
        Ok(())
    }

    pub async fn unread(&self, recording: &Recording) -> Result<Vec<PathBuf>> {
        if recording.omitted.is_none() {
            return Ok(Vec::new());
        }
        let recording = recording.clone();
        self.with_own(move |_, own| Ok(Omitted::of(own, &recording)?.unread)).await
    }

    /// A digest of the work that no tree holds: large files, and what is in submodules.
    pub async fn stamp_unread(&self, recording: &Recording) -> Result<String> {
        let mut files: Vec<_> =
            self.unread(recording).await?.iter().map(|path| self.checkout.path.join(path)).collect();
        let mut waiting = self.checkout.submodules();
        while let Some(submodule) = waiting.pop() {
            let changes = submodule.changes().await?.into_iter().filter(|change| !change.is_ignored());
            files.extend(changes.map(|change| submodule.path.join(change.path)));
            files.push(submodule.git_dir.join("logs/HEAD"));
            waiting.extend(submodule.submodules());
        }
        let stamped = files.iter().fold(Sha256::new(), |digest, file| {
            let changed_at = file.symlink_metadata().map_or(0, |metadata| platform::changed_at(&metadata));
            digest.chain_update(platform::bytes(file)).chain_update(changed_at.to_le_bytes())
        });
        Ok(hex::encode(stamped.finalize()))
    }
}

fn assemble(own: &git2::Repository, status: Status, files: &[Hashed]) -> Result<Recording> {
    let mut base = baseline(own, status.head.as_deref())?;
    // In a step of its own, since a file may have given way to a folder.
    let gone: Vec<_> = status.gone.iter().filter(|path| entry(&base, path).is_some()).collect();
    if !gone.is_empty() {
        let mut removals = TreeUpdateBuilder::new();
        gone.into_iter().try_for_each(|path| removals.remove(path.as_path()).map(drop))?;
        base = own.find_tree(removals.create_updated(own, &base)?)?;
    }
    let exact = graft(own, &base, files.iter().map(|file| (file.path.as_path(), file.exact, file.mode)))?;
    let converted = files.iter().filter(|file| file.converted != file.exact);
    let tree =
        graft(own, &own.find_tree(exact)?, converted.map(|file| (file.path.as_path(), file.converted, file.mode)))?;
    let omitted = status.omitted.write(own)?;
    Ok(Recording { head: status.head, tree: tree.to_string(), exact: exact.to_string(), omitted })
}
