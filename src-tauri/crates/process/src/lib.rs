//! The one runner that starts every subprocess, with its environment, limits and cleanup.

mod child;
mod command;
mod environment;
mod lifeline;
mod platform;
mod pty;
mod runner;
mod supervisor;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub use child::Child;
pub use command::Command;
pub use environment::EnvSource;
pub use platform::{ancestors, has_adopted_orphans};
pub use pty::{JobMember, Pty};
pub use runner::Runner;
pub use std::process::{ExitStatus, Output};
pub use supervisor::{default_supervisor, supervise_if_asked};

/// How long a process has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("{program} was not found. Install it, or add its folder to PATH.")]
    NotFound { program: String },
    #[error("{program} could not start, because the folder {} does not exist.", folder.display())]
    NoFolder { program: String, folder: PathBuf },
    #[error("{program} could not run: {source}")]
    Io { program: String, source: io::Error },
    #[error("{program} was stopped, because it did not finish within {limit:?}.")]
    TimedOut { program: String, limit: Duration },
    #[error("{program} was stopped, because it printed more than {limit} bytes.")]
    TooMuchOutput { program: String, limit: usize },
}
