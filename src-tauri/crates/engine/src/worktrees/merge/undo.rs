use coppice_api::worktrees::{MergeOutcome, MergeUndone, Merged};
use coppice_api::{ApiError, ApiResult, Code, WorktreeId};
use coppice_git::merge::Merger;
use coppice_store::worktrees::Merge;

use super::outcome;
use crate::Engine;
use crate::worktrees::locks::Lock;

impl Engine {
    /// Moves the target back if the merge is still its unpushed tip, and otherwise reverts the merge.
    pub(in crate::worktrees) async fn undo_merge(&self, id: &WorktreeId) -> ApiResult<MergeUndone> {
        let nothing = || {
            ApiError::new(Code::InvalidState, "This worktree has no merge to undo.")
                .next_step("Look for the merge with `git log`, and take it out with `git revert`.")
        };
        let stored = self.hold_listed(id).await?.stored;
        let into = stored.record.merged.ok_or_else(nothing)?.into;
        let _turn = self.worktrees.locks.take(Lock::MergeQueue(stored.common_dir, into.clone())).await;
        let mut held = self.hold_listed(id).await?;
        held.ensure_repository()?;
        let repository = held.repository.clone();
        let merge = held.stored.merge.clone().filter(|merge| merge.reverted_by.is_none() && merge.merged.into == into);
        let (merge, tip) = Option::zip(merge, repository.tip(&into).await?).ok_or_else(nothing)?;
        let Merged { previous, commit: merged, .. } = merge.merged.clone();
        if !repository.contains(&tip, &merged).await? {
            return Err(nothing());
        }
        let merger = Merger::new(&repository).await?;
        let reverted = tip != merged || merger.is_pushed(&previous, &merged).await?;
        let undo = async {
            if !reverted {
                let then = merge.earlier.map(|earlier| *earlier);
                held.moving(&into, &previous, then, merger.retreat(&into, &tip, &previous)).await?;
                return Ok(previous);
            }
            let message =
                format!("Revert the merge of {}\n\nThis reverts {previous}..{merged}.", held.stored.record.branch);
            let revert = merger.apply(&tip, &merged, &previous, &message).await?;
            let then = Merge { reverted_by: Some(revert.clone()), ..merge };
            held.moving(&into, &revert, Some(then), merger.advance(&into, &tip, &revert)).await?;
            Ok(revert)
        };
        let undone = undo.await;
        match outcome(into, undone)? {
            MergeOutcome { into, commit: Some(commit), .. } => Ok(MergeUndone { into, commit, reverted }),
            MergeOutcome { reason, files, .. } => {
                let message = format!("The merge was not undone. {}", reason.unwrap_or_default());
                Err(ApiError::new(Code::InvalidState, message)
                    .data("files", files.unwrap_or_default())
                    .next_step("Put that right and undo again, or revert the merge by hand."))
            }
        }
    }
}
