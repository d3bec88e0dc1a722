//! SQLite is the truth. One thread writes, a change and its events commit together, and listeners hear afterwards.
//!
//! Each area adds its queries to [`Db`] and its changes to [`Tx`]. A change records its own event.

mod approvals;
pub mod checkpoints;
mod columns;
mod drafts;
mod error;
mod events;
mod items;
pub mod loops;
mod migrations;
mod notices;
pub mod orchestration;
mod projects;
pub mod review;
mod search;
mod sessions;
mod tabs;
mod transaction;
mod turns;
mod usage;
pub mod worktrees;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use coppice_api::{ApiError, ApiResult};
use rusqlite::{Connection, OpenFlags};
use tokio::sync::Semaphore;

pub use error::{Result, StoreError};
pub use events::Subscription;
pub use items::NewItem;
pub use sessions::StoredSession;
pub use transaction::{Db, Tx};
pub use turns::{Turn, TurnState};
use writer::{Durability, Writer};

const SPARE_READERS: usize = 2;
/// Each costs a thread and a connection, and a client may send a thousand calls at once.
const MOST_READERS: usize = 4;

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    path: PathBuf,
    readers: Mutex<Vec<Connection>>,
    reading: Semaphore,
    writer: Writer,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let mut connection = connect(path, OpenFlags::default())?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.pragma_update(None, "journal_size_limit", 16 << 20)?;
        connection.pragma_update(None, "foreign_keys", true)?;
        migrations::migrate(&mut connection)?;
        let writer = Writer::start(connection)?;
        Ok(Self(Arc::new(Shared {
            path: path.to_owned(),
            readers: Mutex::default(),
            reading: Semaphore::new(MOST_READERS),
            writer,
        })))
    }

    /// Commits and syncs `change`, or rolls it back if it fails. Writes run in the order of their calls,
    /// whether or not the result is awaited.
    pub fn write<T, F>(&self, change: F) -> impl Future<Output = ApiResult<T>> + Send + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Tx) -> ApiResult<T> + Send + 'static,
    {
        self.0.writer.submit(Durability::Synced, change)
    }

    /// Like [`Store::write`] without the sync: it survives a crash of the engine, but perhaps not a power cut.
    pub fn write_unsynced<T, F>(&self, change: F) -> impl Future<Output = ApiResult<T>> + Send + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Tx) -> ApiResult<T> + Send + 'static,
    {
        self.0.writer.submit(Durability::Unsynced, change)
    }

    /// Runs `query` on one consistent view, without holding up the writer.
    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Db) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let _turn = self.0.reading.acquire().await;
        let shared = self.0.clone();
        tokio::task::spawn_blocking(move || shared.read(query)).await.map_err(ApiError::runtime)?
    }
}

impl Shared {
    fn read<T>(&self, query: impl FnOnce(&Db) -> ApiResult<T>) -> ApiResult<T> {
        let readers = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = readers().pop();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = spare.map_or_else(|| connect(&self.path, flags), Ok)?;
        let db = Db { sql: &connection };
        db.execute("BEGIN", [])?;
        let result = query(&db);
        db.execute("COMMIT", [])?;
        let mut readers = readers();
        if readers.len() < SPARE_READERS {
            readers.push(connection);
        }
        result
    }
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    connection.set_prepared_statement_cache_capacity(128);
    Ok(connection)
}
