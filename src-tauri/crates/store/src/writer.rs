//! The one thread that writes. Changes that wait together share a commit, and so share its sync.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use coppice_api::wire::EventLine;
use coppice_api::{ApiError, ApiResult};
use rusqlite::Connection;
use tokio::sync::{broadcast, oneshot};

use crate::{Result, Tx};

const MOST_CHANGES_PER_COMMIT: usize = 256;
/// A listener further behind than this many commits catches up from the stored events.
const COMMITS_IN_FLIGHT: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Durability {
    Synced,
    Unsynced,
}

pub(crate) struct Writer {
    jobs: Option<mpsc::Sender<Box<dyn Job>>>,
    thread: Option<JoinHandle<()>>,
    pub committed: broadcast::Sender<Arc<[EventLine]>>,
}

trait Job: Send {
    fn durability(&self) -> Durability;
    /// Gives whether the change is to be kept.
    fn run(&mut self, tx: &Tx) -> bool;
    fn finish(self: Box<Self>, commit: Result<()>);
}

struct Change<T, F> {
    durability: Durability,
    change: Option<F>,
    result: Option<ApiResult<T>>,
    reply: oneshot::Sender<ApiResult<T>>,
}

impl<T: Send, F: FnOnce(&Tx) -> ApiResult<T> + Send> Job for Change<T, F> {
    fn durability(&self) -> Durability {
        self.durability
    }

    fn run(&mut self, tx: &Tx) -> bool {
        // One change that panics must not take every later write with it.
        self.result = self.change.take().and_then(|change| catch_unwind(AssertUnwindSafe(|| change(tx))).ok());
        matches!(self.result, Some(Ok(_)))
    }

    fn finish(self: Box<Self>, commit: Result<()>) {
        let result = match (commit, self.result) {
            (_, Some(Err(error))) => Err(error),
            (Err(error), _) => Err(error.into()),
            (Ok(()), result) => result.unwrap_or_else(|| Err(ApiError::runtime("A change to the store panicked."))),
        };
        if let Err(Err(error)) = self.reply.send(result) {
            tracing::error!(%error, "a write that nobody waited for failed");
        }
    }
}

impl Writer {
    pub fn start(connection: Connection) -> Result<Self> {
        let (jobs, waiting) = mpsc::channel();
        let committed = broadcast::Sender::new(COMMITS_IN_FLIGHT);
        let listeners = committed.clone();
        let thread = std::thread::Builder::new()
            .name("store".into())
            .spawn(move || write_until_closed(&connection, &waiting, &listeners))?;
        Ok(Self { jobs: Some(jobs), thread: Some(thread), committed })
    }

    pub fn submit<T, F>(&self, durability: Durability, change: F) -> impl Future<Output = ApiResult<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Tx) -> ApiResult<T> + Send + 'static,
    {
        let (reply, result) = oneshot::channel();
        if let Some(jobs) = &self.jobs {
            // If the thread has gone, dropping the job fails its reply.
            let _ = jobs.send(Box::new(Change { durability, change: Some(change), result: None, reply }));
        }
        async move { result.await.map_err(|_| ApiError::runtime("The store has closed."))? }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.jobs = None;
        // A queued change may hold the last handle, in which case this is the writer's own thread.
        if let Some(thread) = self.thread.take().filter(|thread| thread.thread().id() != std::thread::current().id()) {
            let _ = thread.join();
        }
    }
}

fn write_until_closed(
    connection: &Connection,
    waiting: &mpsc::Receiver<Box<dyn Job>>,
    listeners: &broadcast::Sender<Arc<[EventLine]>>,
) {
    while let Ok(first) = waiting.recv() {
        let mut jobs: Vec<_> = std::iter::once(first).chain(waiting.try_iter()).take(MOST_CHANGES_PER_COMMIT).collect();
        let commit = commit(connection, &mut jobs).map(|lines| {
            if !lines.is_empty() {
                let _ = listeners.send(lines.into());
            }
        });
        if !connection.is_autocommit() {
            let _ = connection.execute_batch("ROLLBACK");
        }
        for job in jobs {
            job.finish(commit.clone());
        }
    }
}

fn commit(connection: &Connection, jobs: &mut [Box<dyn Job>]) -> Result<Vec<EventLine>> {
    let synced = jobs.iter().any(|job| job.durability() == Durability::Synced);
    connection.execute_batch(if synced { "PRAGMA synchronous = FULL" } else { "PRAGMA synchronous = NORMAL" })?;
    let tx = Tx::new(connection);
    let mut events = Vec::new();
    tx.execute("BEGIN IMMEDIATE", [])?;
    for job in jobs {
        tx.execute("SAVEPOINT change", [])?;
        let keep = job.run(&tx);
        let recorded = tx.take_events();
        if keep {
            events.extend(recorded);
        } else {
            tx.execute("ROLLBACK TO change", [])?;
        }
        tx.execute("RELEASE change", [])?;
    }
    let lines = tx.store_events(&events)?;
    tx.execute("COMMIT", [])?;
    Ok(lines)
}
