//! What differs between operating systems.

use std::ffi::OsStr;
use std::fs::{Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

pub(crate) use fs_err::os::unix::fs::symlink;

/// Git prints paths as the bytes that they are.
pub(crate) fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub(crate) fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

/// Git ends a path with a slash when it stands for a whole folder, such as another repository.
pub(crate) fn names_folder(path: &Path) -> bool {
    bytes(path).ends_with(b"/")
}

pub(crate) fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs_err::set_permissions(path, Permissions::from_mode(mode))
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

pub(crate) fn is_hard_linked(metadata: &Metadata) -> bool {
    metadata.is_file() && metadata.nlink() > 1
}

pub(crate) fn disk_bytes(metadata: &Metadata) -> u64 {
    metadata.blocks() * 512
}

/// In nanoseconds. Unlike the modification time, no program can set it back.
pub(crate) fn changed_at(metadata: &Metadata) -> i64 {
    metadata.ctime() * 1_000_000_000 + metadata.ctime_nsec()
}

pub fn free_bytes(path: &Path) -> io::Result<u64> {
    let disk = rustix::fs::statvfs(path)?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}
