//! Ownership of the data directory: its lock, its socket and `engine.json`.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use coppice_api::wire::EngineInfo;
use tempfile::{NamedTempFile, TempDir};
use tokio::net::UnixListener;

use crate::lock;

/// The shortest limit among the systems that Coppice runs on.
const MAX_SOCKET_PATH_BYTES: usize = 103;
const SOCKET_NAME: &str = "engine.sock";
const PRIVATE: u32 = 0o700;

pub(crate) struct Claim {
    pub info: EngineInfo,
    info_path: PathBuf,
    held: Mutex<Option<Held>>,
}

struct Held {
    _socket_folder: Option<TempDir>,
    _lock: File,
}

pub(crate) fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(PRIVATE).create(folder)
}

pub(crate) fn new_token() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

impl Claim {
    /// Gives `None` when another engine owns `home`.
    pub fn take(home: &Path) -> io::Result<Option<Self>> {
        fs::set_permissions(home, Permissions::from_mode(PRIVATE))?;
        let lock = File::create(home.join("engine.lock"))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
        let too_long = home.join(SOCKET_NAME).as_os_str().len() > MAX_SOCKET_PATH_BYTES;
        let private = Permissions::from_mode(PRIVATE);
        let elsewhere =
            too_long.then(|| tempfile::Builder::new().prefix("coppice-").permissions(private).tempdir()).transpose()?;
        let socket = elsewhere.as_ref().map_or(home, TempDir::path).join(SOCKET_NAME);
        let claim = Self {
            info: EngineInfo { pid: std::process::id(), socket, token: new_token() },
            info_path: EngineInfo::path(home),
            held: Mutex::new(Some(Held { _socket_folder: elsewhere, _lock: lock })),
        };
        claim.withdraw();
        Ok(Some(claim))
    }

    /// Opens the socket, and only then says where it is.
    pub fn listen(&self, home: &Path) -> io::Result<UnixListener> {
        let listener = UnixListener::bind(&self.info.socket)?;
        let mut file = NamedTempFile::new_in(home)?;
        file.write_all(&serde_json::to_vec(&self.info)?)?;
        file.persist(&self.info_path)?;
        Ok(listener)
    }

    /// Removes what points at this engine, or at one that was killed.
    pub fn withdraw(&self) {
        let _ = fs::remove_file(&self.info_path);
        let _ = fs::remove_file(&self.info.socket);
    }

    pub fn release(&self) {
        *lock(&self.held) = None;
    }
}
