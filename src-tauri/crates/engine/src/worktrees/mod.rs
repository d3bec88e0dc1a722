//! Managed worktrees: made at once, archived exactly, and merged through a queue.

mod archive;
mod aside;
mod create;
mod doctor;
mod gc;
mod handlers;
mod held;
mod locks;
mod merge;
mod place;
mod purge;
mod repair;
mod restore;
mod run_branch;
mod scripts;
mod setup;
mod site;
mod spares;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use tokio::sync::{Notify, OnceCell};

pub(crate) use archive::Archived;
pub(crate) use create::{NewWorktree, listed};
pub(crate) use merge::Pushed;
pub(crate) use place::Place;
pub(crate) use site::Site;

#[derive(Default)]
pub(crate) struct State {
    locks: locks::Locks,
    recovered: OnceCell<()>,
    /// Tells a running `setup` that its worktree is going away.
    leaving: setup::Leaving,
    /// By folder, on the spares that this engine made.
    watches: Mutex<HashMap<PathBuf, coppice_git::Watch>>,
    /// Tells gc that its next due time may have changed.
    changed: Notify,
}
