use std::path::PathBuf;

use coppice_api::{ApiError, Code};
use coppice_process::ProcessError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Process(#[from] ProcessError),
    /// What git, or a hook, said as it failed.
    #[error("{0}")]
    Refused(String),
    #[error("The repository could not be read: {}", .0.message())]
    Read(#[from] git2::Error),
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error("{} is a symlink or a file, where Coppice expects a folder of its own.", .0.display())]
    NotAFolder(PathBuf),
    #[error("There is no branch, tag or commit named {0:?}.")]
    UnknownRef(String),
    #[error("{0:?} cannot name a worktree.")]
    BadName(String),
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let (code, step) = match error {
            Error::Process(_) | Error::Read(_) => (Code::GitFailed, "Run `coppice doctor`."),
            Error::Refused(_) => (Code::GitFailed, "Mend what git reports, and try again."),
            Error::File(_) => (Code::GitFailed, "Check the free disk space and the folder's permissions."),
            Error::NotAFolder(_) => (Code::InvalidState, "Move it out of the way, and try again."),
            Error::UnknownRef(_) => (Code::InvalidParams, "List the branches with `git branch --all`."),
            Error::BadName(_) => {
                (Code::InvalidParams, "Use up to 64 letters, digits and dashes, starting with a letter or digit.")
            }
        };
        Self::new(code, error.to_string()).next_step(step)
    }
}
