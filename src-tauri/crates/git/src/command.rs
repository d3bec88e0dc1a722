//! Runs the `git` command and reads what it prints.

use std::path::{Path, PathBuf};

use coppice_process::{Command, Output, Runner};

use crate::{Error, Result, platform};

/// The first with `git merge-tree --write-tree`.
pub const MINIMUM_VERSION: (u32, u32) = (2, 38);

pub(crate) const NO_HOOKS: [&str; 4] = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

pub async fn installed_version(runner: &Runner) -> Result<(u32, u32)> {
    let text = runner.command("git").arg("--version").line().await?;
    let mut numbers = text.split([' ', '.']).filter_map(|word| word.parse().ok());
    numbers.next().zip(numbers.next()).ok_or_else(|| Error::Refused(text.clone()))
}

pub(crate) trait Run: Sized {
    async fn bytes(self) -> Result<Vec<u8>>;

    /// For a command whose exit status 1 means "no".
    async fn holds(self) -> Result<bool>;

    async fn run(self) -> Result<()> {
        self.bytes().await.map(drop)
    }

    async fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes().await?).trim_end().to_owned())
    }

    /// For a command given `-z`.
    async fn paths(self) -> Result<Vec<PathBuf>> {
        Ok(fields(&self.bytes().await?).map(|field| platform::path(field).to_owned()).collect())
    }
}

impl Run for Command {
    async fn bytes(self) -> Result<Vec<u8>> {
        let output = Box::pin(self.output()).await?;
        if output.status.success() { Ok(output.stdout) } else { Err(refusal(&output)) }
    }

    async fn holds(self) -> Result<bool> {
        let output = Box::pin(self.output()).await?;
        match output.status.code() {
            Some(code @ (0 | 1)) => Ok(code == 0),
            _ => Err(refusal(&output)),
        }
    }
}

pub(crate) fn refusal(output: &Output) -> Error {
    let said = String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    Error::Refused(match said.trim() {
        "" => format!("It ended with {}.", output.status),
        said => said.trim_start_matches("fatal: ").to_owned(),
    })
}

/// The NUL-separated fields of `-z` output.
pub(crate) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

/// The `words<TAB>path` records of `ls-files --stage -z`.
pub(crate) fn index_entries(output: &[u8]) -> impl Iterator<Item = (Vec<&str>, &Path)> {
    fields(output).filter_map(|record| {
        let (words, path) = record.split_at(record.iter().position(|byte| *byte == b'\t')?);
        Some((str::from_utf8(words).ok()?.split(' ').collect(), platform::path(&path[1..])))
    })
}
