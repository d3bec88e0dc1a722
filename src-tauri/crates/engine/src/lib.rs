//! All of Coppice's product logic, behind the one API. It knows no client and never prints.

mod agents;
mod approvals;
mod changes;
mod chat;
mod checkpoints;
mod config;
mod doctor;
mod drafts;
mod export;
mod fail_point;
mod home;
mod host;
mod lifecycle;
mod logging;
mod loops;
mod machine;
mod orchestration;
mod outside;
mod overview;
mod permissions;
mod projects;
mod runners;
mod search;
mod server;
mod sessions;
mod settings;
mod tabs;
mod terminals;
mod worktrees;

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use coppice_store::Store;

pub(crate) use fail_point::fail_point;
pub use lifecycle::{Options, StartError};
pub use logging::init_logging;
pub use runners::Environment;
pub(crate) use server::Call;

/// A handle to the one engine of a data directory.
#[derive(Clone)]
pub struct Engine(Arc<Parts>);

#[doc(hidden)]
pub struct Parts {
    /// The data directory, canonical.
    pub(crate) home: PathBuf,
    pub(crate) store: Store,
    pub(crate) worktrees: worktrees::State,
    claim: home::Claim,
    life: lifecycle::Life,
    runners: runners::Runners,
    callers: server::Callers,
    hosts: host::Hosts,
    catalog: agents::Catalog,
    conductor: orchestration::Conductor,
    requests: orchestration::requests::UnderWay,
    terminals: terminals::State,
    changes: changes::State,
    indexer: search::Indexer,
    /// Held while `config.toml` is read, changed and written.
    settings_edit: Mutex<()>,
}

impl Deref for Engine {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

/// Every mutex here guards a plain collection, which a panic elsewhere leaves usable.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
