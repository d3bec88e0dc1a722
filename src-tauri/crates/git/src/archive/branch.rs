//! Puts a restored worktree back on the commit that it was on, without ever resetting a branch.

use super::{Archive, Snapshot, Tip};
use crate::Result;
use crate::command::Run;
use crate::names::{Branches, numbered};

impl Archive {
    /// Makes deleted branches again. If the current one has moved, or is checked out elsewhere, the worktree
    /// goes onto a new branch instead, whose name is returned.
    pub async fn reattach(&self, snapshot: &Snapshot) -> Result<Option<String>> {
        if let Some(own) = snapshot.own.as_ref().filter(|own| snapshot.current.as_ref() != Some(own)) {
            self.ensure_branch(own).await?;
        }
        let Some(current) = &snapshot.current else { return Ok(None) };
        if self.can_use(current).await? {
            return Ok(None);
        }
        let branches = Branches::new(self.repository.branches().await?);
        let name = current.branch.rsplit('/').next().unwrap_or_default();
        let mut substitute = current.clone();
        for branch in numbered(branches.for_worktree(&format!("{name}-restored"))) {
            substitute.branch = branch;
            if self.can_use(&substitute).await? {
                break;
            }
        }
        let full_name = format!("refs/heads/{}", substitute.branch);
        match self.live.rebasing() {
            Some((_, file)) => fs_err::write(file, full_name + "\n")?,
            None => self.live.git(["symbolic-ref", "HEAD", &full_name]).run().await?,
        }
        Ok(Some(substitute.branch))
    }

    async fn can_use(&self, tip: &Tip) -> Result<bool> {
        let holders = self.repository.holders_of(&tip.branch).await?;
        Ok(holders.iter().all(|holder| holder.git_dir == self.live.git_dir) && self.ensure_branch(tip).await?)
    }

    /// Whether the branch is now at the commit.
    async fn ensure_branch(&self, Tip { branch, commit }: &Tip) -> Result<bool> {
        if let Some(now) = self.repository.tip(branch).await? {
            return Ok(now == *commit);
        }
        let free = Branches::new(self.repository.branches().await?).is_free(branch);
        if free {
            self.repository.move_branch(branch, "", commit, "coppice: restore").await?;
        }
        Ok(free)
    }
}
