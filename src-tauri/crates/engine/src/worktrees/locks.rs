use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, Weak};

use coppice_api::WorktreeId;
use tokio::sync::{Mutex, OwnedMutexGuard};

/// A task that takes several takes them in this order.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Lock {
    Gc,
    RunBranch(PathBuf),
    /// A repository's git folder, and a target branch.
    MergeQueue(PathBuf, String),
    MergeWorktree(PathBuf),
    Setup(WorktreeId),
    Worktree(WorktreeId),
    /// A checkout that is no worktree of Coppice's.
    Folder(PathBuf),
    SpareClaim(PathBuf),
    Spare(PathBuf),
    Registry(PathBuf),
    Trash(PathBuf),
}

pub(crate) type Guard = OwnedMutexGuard<()>;

/// Locks that exist only while someone wants them. Waiters are served in order.
#[derive(Default)]
pub(super) struct Locks(std::sync::Mutex<HashMap<Lock, Weak<Mutex<()>>>>);

impl Locks {
    pub fn get(&self, lock: Lock) -> Arc<Mutex<()>> {
        let mut locks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        locks.get(&lock).and_then(Weak::upgrade).unwrap_or_else(|| {
            let mutex = Arc::default();
            locks.retain(|_, other| other.strong_count() > 0);
            locks.insert(lock, Arc::downgrade(&mutex));
            mutex
        })
    }

    pub async fn take(&self, lock: Lock) -> Guard {
        self.get(lock).lock_owned().await
    }

    pub fn try_take(&self, lock: Lock) -> Option<Guard> {
        self.get(lock).try_lock_owned().ok()
    }
}
