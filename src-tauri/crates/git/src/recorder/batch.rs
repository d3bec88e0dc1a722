//! Writes blobs among the recorder's own objects, even those that the checkout has, since git may prune them there.
//!
//! Many at once become one pack, as making a file costs far more than filling it.

use std::collections::HashMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use git2::{ObjectFormat, ObjectType, OdbLookupFlags, Oid};
use sha2::Digest;

use super::Recorder;
use crate::Result;

const FEWEST_PACKED: usize = 50;
const MOST_BYTES_HELD: usize = 8 << 20;

pub(super) struct Batch<'a> {
    recorder: &'a Recorder,
    alone: git2::Repository,
    held: HashMap<Oid, Vec<u8>>,
    bytes_held: usize,
}

impl<'a> Batch<'a> {
    pub fn new(recorder: &'a Recorder) -> Result<Self> {
        Ok(Self { recorder, alone: recorder.open_alone()?, held: HashMap::new(), bytes_held: 0 })
    }

    pub fn is_stored(&self, id: Oid) -> bool {
        let hex = id.to_string();
        let file = self.recorder.folder.join("objects").join(&hex[..2]).join(&hex[2..]);
        match file.metadata() {
            // A power cut can leave an object's file empty, and git would take it for the object.
            Ok(found) => found.len() > 0 || std::fs::remove_file(&file).is_err(),
            Err(_) => self.alone.odb().is_ok_and(|objects| objects.exists_ext(id, OdbLookupFlags::NO_REFRESH)),
        }
    }

    /// The blob can be read after `write`.
    pub fn add(&mut self, content: Vec<u8>) -> Result<Oid> {
        let id = Oid::hash_object_ext(ObjectType::Blob, &content, self.alone.object_format())?;
        if !self.is_stored(id) {
            self.bytes_held += content.len();
            self.held.insert(id, content);
        }
        if self.bytes_held > MOST_BYTES_HELD {
            self.write()?;
        }
        Ok(id)
    }

    pub fn write(&mut self) -> Result<()> {
        let blobs: Vec<_> = std::mem::take(&mut self.held).into_values().collect();
        self.bytes_held = 0;
        if blobs.len() < FEWEST_PACKED {
            return Ok(blobs.iter().try_for_each(|blob| self.alone.blob(blob).map(drop))?);
        }
        let objects = self.alone.odb()?;
        let mut indexer = objects.packwriter()?;
        indexer.write_all(&pack(&blobs, self.alone.object_format())?)?;
        indexer.commit()?;
        Ok(())
    }
}

/// As in gitformat-pack(5). libgit2's own builder cannot be told to skip its search for deltas.
fn pack(blobs: &[Vec<u8>], format: ObjectFormat) -> std::io::Result<Vec<u8>> {
    const BLOB: u8 = 3 << 4;
    const MORE: u8 = 0x80;
    let mut pack = [*b"PACK", 2u32.to_be_bytes(), (blobs.len() as u32).to_be_bytes()].concat();
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    for blob in blobs {
        let (mut byte, mut rest) = (BLOB | (blob.len() & 0xf) as u8, blob.len() >> 4);
        while rest > 0 {
            pack.push(byte | MORE);
            (byte, rest) = ((rest & 0x7f) as u8, rest >> 7);
        }
        pack.push(byte);
        encoder.write_all(blob)?;
        pack.extend(encoder.reset(Vec::new())?);
    }
    match format {
        ObjectFormat::Sha1 => pack.extend(sha1::Sha1::digest(&pack)),
        _ => pack.extend(sha2::Sha256::digest(&pack)),
    }
    Ok(pack)
}
