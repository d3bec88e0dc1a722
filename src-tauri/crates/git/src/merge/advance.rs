//! Moves the target branch, and the checkout that is on it.

use std::collections::HashSet;
use std::path::Path;

use super::{Merger, Result, Stop};
use crate::command::Run;
use crate::{Checkout, Error, folders};

impl Merger<'_> {
    /// Moves `branch` from `from` to its descendant `to`. Uncommitted edits survive, or it is blocked.
    pub async fn advance(&self, branch: &str, from: &str, to: &str) -> Result<()> {
        let moved = match self.clear_checkout(branch, from, to).await? {
            Some(checkout) => {
                let git = if checkout.git_dir == checkout.path.join(".git") {
                    checkout.git_as_typed().args(self.options())
                } else {
                    self.git(&checkout)
                };
                let merge = git.args(["merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash"]);
                merge.args(["--no-overwrite-ignore", "--no-verify-signatures", to]).run().await
            }
            None => self.repository.move_branch(branch, from, to, "coppice: merge").await,
        };
        self.explain(moved, branch, from).await
    }

    /// The same, back to an ancestor.
    pub async fn retreat(&self, branch: &str, from: &str, to: &str) -> Result<()> {
        let checkout = self.clear_checkout(branch, from, to).await?;
        // `reset --keep` would unstage the user's other changes.
        let switch = async |from: &str, to: &str| {
            let Some(checkout) = &checkout else { return Ok(()) };
            checkout.git(["update-index", "-q", "--refresh"]).holds().await?;
            checkout.git(["read-tree", "-m", "-u", from, to]).run().await
        };
        self.explain(switch(from, to).await, branch, from).await?;
        let moved = self.repository.move_branch(branch, from, to, "coppice: undo merge").await;
        if moved.is_err() {
            switch(to, from).await?;
        }
        self.explain(moved, branch, from).await
    }

    pub async fn is_pushed(&self, from: &str, to: &str) -> crate::Result<bool> {
        let count = |more: &[&str]| self.repository.git(["rev-list", "--count", to, "--not", from]).args(more).line();
        let (all, unpushed) = tokio::try_join!(count(&["--"]), count(&["--remotes", "--"]))?;
        Ok(all != unpushed)
    }

    /// The checkout that is on `branch`, once it is known that the move overwrites nothing there.
    async fn clear_checkout(&self, branch: &str, from: &str, to: &str) -> Result<Option<Checkout>> {
        if self.repository.tip(branch).await?.as_deref() != Some(from) {
            return Err(Stop::TargetMoved);
        }
        let holders = self.repository.holders_of(branch).await?;
        let Some(checkout) = holders.into_iter().find(|holder| holder.path.is_dir()) else { return Ok(None) };
        let place = checkout.path.display();
        if let Some(operation) = checkout.unfinished().await? {
            return Err(Stop::blocked(format!("A {operation} is under way in {place}. Finish or abort it first.")));
        }
        let touched = self.repository.git(["diff-tree", "-r", "-z", "--name-only", from, to]).paths();
        let (touched, changes) = tokio::try_join!(touched, checkout.changes())?;
        let changed: HashSet<&Path> = changes.iter().map(|change| change.path.as_path()).collect();
        // Status names an ignored folder, and none of its files.
        let hidden = |file: &Path| {
            file.ancestors().any(|folder| changed.contains(folder)) && folders::exists(&checkout.path.join(file))
        };
        let in_the_way = touched.iter().filter(|file| changed.contains(file.as_path()) || hidden(file));
        let files: Vec<String> = in_the_way.map(|file| file.to_string_lossy().into_owned()).collect();
        if files.is_empty() {
            return Ok(Some(checkout));
        }
        let reason = format!("Uncommitted changes in {place} would be overwritten. Commit or stash them first.");
        Err(Stop::Blocked { reason, files })
    }

    async fn explain(&self, moved: crate::Result<()>, branch: &str, from: &str) -> Result<()> {
        match moved {
            Err(_) if self.repository.tip(branch).await?.as_deref() != Some(from) => Err(Stop::TargetMoved),
            Err(Error::Refused(reason)) => Err(Stop::blocked(reason)),
            moved => Ok(moved?),
        }
    }
}
