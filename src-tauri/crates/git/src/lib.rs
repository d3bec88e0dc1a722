//! Worktrees, archives and merges. It knows nothing of sessions or the store.
//!
//! Refs and objects are read in process, through git2. Whatever writes to a user's repository or reads its index runs the
//! `git` command: libgit2 skips hooks and filters, and cannot read a sparse or split index.

pub mod archive;
mod command;
mod error;
pub mod folders;
mod include;
mod locate;
pub mod merge;
pub mod names;
mod platform;
mod recorder;
mod refs;
mod remote;
mod repository;
mod reset;
mod spare;
mod status;
mod submodules;
mod threads;
mod watch;
mod watcher;
mod worktree;

pub use command::{MINIMUM_VERSION, installed_version};
pub use error::{Error, Result};
pub use locate::{Location, locate};
pub use platform::free_bytes;
pub use recorder::{Changes, Contender, Recorder, Restoration};
pub use repository::{Checkout, Repository};
pub use spare::{Seal, Spare};
pub use threads::blocking;
pub use watch::Watch;
pub use watcher::Watcher;
pub use worktree::{Settings, Start};
