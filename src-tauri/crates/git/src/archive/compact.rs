//! Shrinks an archive to its unique files, and grows it back.
//!
//! A file is dropped only if its very bytes hash to its blob in HEAD, so uncommitted work outlives even the
//! repository. No filter runs in either direction, so a later change of config cannot change what comes back.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};

use git2::{ObjectType, Oid};
use serde::{Deserialize, Serialize};

use super::{Archive, Snapshot};
use crate::command::Run;
use crate::refs::open;
use crate::threads::in_shares;
use crate::{Checkout, Result, blocking, folders, platform};

/// What was dropped. It is on disk before anything is.
#[derive(Serialize, Deserialize)]
struct Manifest {
    layers: Vec<Layer>,
    /// The index said no more than the snapshot's tree.
    index_dropped: bool,
}

/// The worktree or one submodule.
#[derive(Serialize, Deserialize)]
struct Layer {
    /// Relative to the archive's files.
    path: PathBuf,
    /// Relative to the archive's git folder.
    git_dir: PathBuf,
    commit: String,
    /// Only files in folders of this mode are dropped.
    folder_mode: u32,
    /// For the commit's files in order: a fate, and how many in a row have it.
    fates: Vec<(Fate, usize)>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Fate {
    Untouched,
    Dropped { mode: u32, crlf: bool },
}

type File = (PathBuf, Oid);

impl Archive {
    fn manifest_file(&self) -> PathBuf {
        self.folder.join("dropped.json")
    }

    /// From here on git can no longer tell what the archive's files are.
    pub fn has_begun_compacting(&self) -> bool {
        self.manifest_file().exists()
    }

    fn manifest(&self) -> Result<Option<Manifest>> {
        let text = self.has_begun_compacting().then(|| fs_err::read(self.manifest_file())).transpose()?;
        Ok(text.map(|text| serde_json::from_slice(&text)).transpose().map_err(std::io::Error::from)?)
    }

    pub async fn compact(&self, snapshot: &Snapshot) -> Result<()> {
        self.ensure_real()?;
        self.pin(snapshot).await?;
        let manifest = match self.manifest()? {
            Some(cut_off) => cut_off,
            None => self.write_manifest(snapshot).await?,
        };
        let aside = self.aside.clone();
        blocking(move || {
            manifest.layers.iter().try_for_each(|layer| layer.drop_files(&aside))?;
            if manifest.index_dropped { folders::delete(&aside.index()) } else { Ok(()) }
        })
        .await
    }

    /// Writes back what was dropped. It can be cut off and run again.
    pub async fn expand(&self, snapshot: &Snapshot) -> Result<()> {
        let Some(Manifest { layers, index_dropped }) = self.manifest()? else { return Ok(()) };
        self.ensure_real()?;
        let aside = self.aside.clone();
        blocking(move || layers.iter().try_for_each(|layer| layer.write_files(&aside))).await?;
        let index = self.aside.index();
        if index_dropped {
            self.aside.git_on(&index, ["read-tree", &snapshot.commit]).run().await?;
        }
        // Without this, every `git status` that takes no lock would read each file again.
        let _ = self
            .aside
            .git_on(&index, ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"])
            .run()
            .await;
        Ok(fs_err::remove_file(self.manifest_file())?)
    }

    async fn write_manifest(&self, snapshot: &Snapshot) -> Result<Manifest> {
        let scratch = tempfile::tempdir_in(&self.folder)?;
        let rebuilt = scratch.path().join("index");
        self.aside.git_on(&rebuilt, ["read-tree", &snapshot.commit]).run().await?;
        let listing =
            |index: &Path| self.aside.git_on(index, ["ls-files", "-z", "--stage", "-v", "--resolve-undo"]).bytes();
        let (rebuilt, real) = tokio::try_join!(listing(&rebuilt), listing(&self.aside.index()))?;
        let index_dropped = rebuilt == real && !self.aside.shows_changes_by_size_alone().await?;

        let (aside, head, file) = (self.aside.clone(), snapshot.head.clone(), self.manifest_file());
        blocking(move || {
            let mut layers = Vec::from_iter(head.map(|head| Layer::survey(&aside, &aside, head)).transpose()?);
            let mut waiting = aside.submodules();
            while let Some(submodule) = waiting.pop() {
                let head = open(&submodule.git_dir).ok().and_then(|repository| repository.refname_to_id("HEAD").ok());
                let head = head.filter(|_| submodule.path.to_str().is_some());
                layers.extend(head.map(|head| Layer::survey(&aside, &submodule, head.to_string())).transpose()?);
                waiting.extend(submodule.submodules());
            }
            let manifest = Manifest { layers, index_dropped };
            let mut draft = tempfile::NamedTempFile::new_in(scratch.path())?;
            draft.write_all(&serde_json::to_vec(&manifest).map_err(std::io::Error::from)?)?;
            draft.as_file().sync_all()?;
            draft.persist(&file).map_err(|failed| failed.error)?;
            fs_err::File::open(file.parent().unwrap_or(&file))?.sync_all()?;
            Ok(manifest)
        })
        .await
    }
}

impl Layer {
    fn survey(aside: &Checkout, checkout: &Checkout, commit: String) -> Result<Self> {
        let folder_mode = platform::mode(&fs_err::metadata(&checkout.path)?);
        let files = files_of(&open(&checkout.git_dir)?, &commit)?;
        let shares = in_shares(&files, |files| {
            let repository = open(&checkout.git_dir)?;
            let (objects, mut plain_folders) = (repository.odb()?, HashMap::new());
            let mut is_plain = |folder: &Path| {
                *plain_folders.entry(folder.to_owned()).or_insert_with(|| has_mode(folder, folder_mode))
            };
            let fate = |(path, blob): &File| {
                let file = checkout.path.join(path);
                let droppable = file.parent().is_some_and(&mut is_plain) && objects.exists(*blob);
                droppable.then(|| fate_of(&file, *blob)).flatten().unwrap_or(Fate::Untouched)
            };
            Ok(files.iter().map(fate).collect::<Vec<_>>())
        })?;
        let relative = |path: &Path, base: &Path| path.strip_prefix(base).unwrap_or(path).to_owned();
        Ok(Self {
            path: relative(&checkout.path, &aside.path),
            git_dir: relative(&checkout.git_dir, &aside.git_dir),
            commit,
            folder_mode,
            fates: shares.concat().chunk_by(PartialEq::eq).map(|run| (run[0], run.len())).collect(),
        })
    }

    /// Each dropped file, relative to the archive's files, with its mode and whether its lines end in CRLF.
    fn dropped(&self, aside: &Checkout) -> Result<Vec<(File, u32, bool)>> {
        let files = files_of(&open(&aside.git_dir.join(&self.git_dir))?, &self.commit)?;
        let fates = self.fates.iter().flat_map(|(fate, count)| std::iter::repeat_n(*fate, *count));
        let dropped = files.into_iter().zip(fates).filter_map(|((path, blob), fate)| match fate {
            Fate::Dropped { mode, crlf } => Some(((self.path.join(path), blob), mode, crlf)),
            Fate::Untouched => None,
        });
        Ok(dropped.collect())
    }

    fn drop_files(&self, aside: &Checkout) -> Result<()> {
        let dropped = self.dropped(aside)?;
        let mut plain = folders_of(&dropped);
        plain.retain(|folder| has_mode(&aside.path.join(folder), self.folder_mode));
        for ((path, _), ..) in
            dropped.iter().filter(|((path, _), ..)| path.parent().is_some_and(|folder| plain.contains(folder)))
        {
            folders::delete(&aside.path.join(path))?;
        }
        for folder in plain.iter().rev().filter(|folder| folder.file_name().is_some()) {
            // One that still holds anything stays.
            let _ = std::fs::remove_dir(aside.path.join(folder));
        }
        Ok(())
    }

    fn write_files(&self, aside: &Checkout) -> Result<()> {
        let dropped = self.dropped(aside)?;
        for folder in folders_of(&dropped) {
            let existed = folders::exists(&aside.path.join(folder));
            let folder = folders::make_inside(&aside.path, folder)?;
            if !existed {
                platform::set_mode(&folder, self.folder_mode)?;
            }
        }
        let written = in_shares(&dropped, |files| {
            let repository = open(&aside.git_dir.join(&self.git_dir))?;
            let objects = repository.odb()?;
            for ((path, blob), mode, crlf) in files {
                let (file, blob) = (aside.path.join(path), objects.read(*blob)?);
                folders::delete(&file)?;
                if *crlf { fs_err::write(&file, with_crlf(blob.data())) } else { fs_err::write(&file, blob.data()) }?;
                platform::set_mode(&file, *mode)?;
            }
            Ok(())
        });
        written.map(drop)
    }
}

/// Every folder above the files, outermost first.
fn folders_of(dropped: &[(File, u32, bool)]) -> BTreeSet<&Path> {
    let parents: BTreeSet<&Path> = dropped.iter().filter_map(|((path, _), ..)| path.parent()).collect();
    parents.into_iter().flat_map(Path::ancestors).collect()
}

fn has_mode(folder: &Path, mode: u32) -> bool {
    folders::is_real(folder) && folder.metadata().is_ok_and(|metadata| platform::mode(&metadata) == mode)
}

/// The regular files of a commit, always in the same order.
fn files_of(repository: &git2::Repository, commit: &str) -> Result<Vec<File>> {
    let mut files = Vec::new();
    let mut trees = vec![(PathBuf::new(), repository.revparse_single(commit)?.peel_to_tree()?)];
    while let Some((folder, tree)) = trees.pop() {
        for entry in tree.iter().filter(|entry| folders::stays_inside(platform::path(entry.name_bytes()))) {
            let path = folder.join(platform::path(entry.name_bytes()));
            match entry.filemode() {
                0o040000 => trees.push((path, repository.find_tree(entry.id())?)),
                0o100644 | 0o100755 => files.push((path, entry.id())),
                _ => {}
            }
        }
    }
    Ok(files)
}

/// `None` for a file that must stay.
fn fate_of(file: &Path, blob: Oid) -> Option<Fate> {
    const LARGEST_TEXT: u64 = 16 << 20;
    let metadata = file.symlink_metadata().ok().filter(|file| file.is_file() && !platform::is_hard_linked(file))?;
    let (mode, format) = (platform::mode(&metadata), blob.object_format());
    if metadata.len() > LARGEST_TEXT {
        return (Oid::hash_file_ext(ObjectType::Blob, file, format).ok()? == blob)
            .then_some(Fate::Dropped { mode, crlf: false });
    }
    let is_blob = |bytes: &[u8]| Oid::hash_object_ext(ObjectType::Blob, bytes, format).is_ok_and(|id| id == blob);
    let bytes = std::fs::read(file).ok()?;
    if is_blob(&bytes) {
        return Some(Fate::Dropped { mode, crlf: false });
    }
    let with_lf: Vec<u8> = bytes.iter().copied().filter(|byte| *byte != b'\r').collect();
    (is_blob(&with_lf) && with_crlf(&with_lf) == bytes).then_some(Fate::Dropped { mode, crlf: true })
}

fn with_crlf(text: &[u8]) -> Vec<u8> {
    text.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..])
}
