//! Moves a checkout's branch and index for a rewind, and keeps what they leave behind.

use crate::command::Run;
use crate::{Checkout, Error, Result};

fn kept_refs(owner: &str) -> String {
    format!("refs/coppice/rewinds/{owner}/")
}

impl Checkout {
    /// A commit on HEAD whose tree is the index. A ref keeps it, and all its history, from git's gc.
    pub async fn keep_index(&self, owner: &str) -> Result<String> {
        if let Some(operation) = self.unfinished().await? {
            return Err(Error::Refused(format!(
                "A {operation} is under way in the worktree. Finish or abort it first."
            )));
        }
        let identity = ["-c", "user.name=Coppice", "-c", "user.email=coppice@localhost"];
        let tree = self.git(["write-tree"]).line().await?;
        let commit =
            self.git(identity).args(["commit-tree", &tree, "-p", "HEAD", "-m", "What was staged before a rewind"]);
        let commit = commit.line().await?;
        self.git(["update-ref", &format!("{}{commit}", kept_refs(owner)), &commit]).run().await?;
        Ok(commit)
    }

    /// The files stay as they are.
    pub async fn reset(&self, head: &str, staged: Option<&str>) -> Result<()> {
        self.git(["reset", "--quiet", "--no-recurse-submodules", staged.unwrap_or(head), "--"]).run().await?;
        match staged {
            Some(_) => self.git(["reset", "--quiet", "--soft", head, "--"]).run().await,
            None => Ok(()),
        }
    }

    pub async fn drop_kept(&self, owner: &str) -> Result<()> {
        let prefix = kept_refs(owner);
        let names = self.read(move |repository| crate::refs::names(repository, &prefix)).await?;
        let commands: String = names.iter().map(|name| format!("delete {}{name}\n", kept_refs(owner))).collect();
        if names.is_empty() { Ok(()) } else { self.git(["update-ref", "--stdin"]).stdin(commands).run().await }
    }
}
