//! Cleanup. Each worktree says when it is next worth a look, and one timer waits for the earliest.

use std::collections::HashSet;
use std::time::Duration;

use coppice_api::worktrees::{Collected, OwnerKind};
use coppice_api::{ApiResult, Millis, WorktreeId, now};
use coppice_git::blocking;
use coppice_git::folders::{self, Census};
use coppice_store::worktrees::{Stage, StoredWorktree};
use tokio::time::{Instant, sleep_until};

use super::aside::Aside;
use super::held::Held;
use super::locks::Lock;
use super::spares::{expiry, spares};
use crate::{Engine, fail_point};

pub(super) const MINUTE: Millis = 60_000;
pub(super) const DAY: Millis = 24 * 60 * MINUTE;
/// Until then an archive stays whole, so that undoing a delete is two renames.
const COMPACT_AFTER: Millis = 60 * MINUTE;
const ARCHIVE_AFTER: Millis = 7 * DAY;
const PRUNE_AFTER: Millis = 30 * DAY;
/// How long gc stays out of the way of a launch, or of a working session.
const QUIET: Millis = 5 * MINUTE;
const MOST_POSTPONEMENTS: u32 = 12;

/// Tests of a debug build move gc's clock, and shorten its quiet time.
fn test_setting(name: &str) -> Option<Millis> {
    cfg!(debug_assertions).then(|| std::env::var(name).ok()?.parse().ok()).flatten()
}

fn clock() -> Millis {
    now() + test_setting("COPPICE_GC_DAYS_AHEAD").unwrap_or(0) * DAY
}

fn after(millis: Millis) -> Instant {
    Instant::now() + Duration::from_millis(millis.max(0) as u64)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// The user asked for disk space, so archives shrink at once and spares go.
    Everything,
    WhatIsDue,
}

impl Engine {
    pub(super) async fn collect_when_due(&self) {
        let quiet = test_setting("COPPICE_GC_QUIET_MS").unwrap_or(QUIET);
        let (mut not_before, mut postponed) = (after(quiet), 0);
        // Tried once, as what cannot be deleted must not keep waking the engine.
        let mut leftovers = self.existing_aside().is_some_and(|aside| aside.has_leftovers());
        loop {
            let changed = self.worktrees.changed.notified();
            let Some(due) = (if leftovers { Some(clock()) } else { self.next_collection().await }) else {
                changed.await;
                continue;
            };
            tokio::select! {
                () = changed => continue,
                () = sleep_until(after(due - clock()).max(not_before)) => {}
            }
            let busy = self.store.read(|db| Ok(db.is_any_session_working()?)).await.unwrap_or(false);
            postponed = if busy && postponed < MOST_POSTPONEMENTS { postponed + 1 } else { 0 };
            if postponed == 0 {
                leftovers = false;
                if let Err(error) = self.collect(Scope::WhatIsDue).await {
                    tracing::warn!(%error, "gc failed");
                }
            }
            not_before = after(quiet);
        }
    }

    async fn next_collection(&self) -> Option<Millis> {
        // A write, so that it sees the change that woke it.
        let review = self.store.write_unsynced(|tx| Ok(tx.next_worktree_review()?)).await.ok().flatten();
        let Some(aside) = self.existing_aside() else { return review };
        review.into_iter().chain(spares(&aside).iter().map(expiry)).min()
    }

    fn existing_aside(&self) -> Option<Aside> {
        Some(Aside { worktree_dir: self.config().ok()?.worktree_dir.canonicalize().ok()? })
    }

    pub(super) async fn collect(&self, scope: Scope) -> ApiResult<Collected> {
        let _alone = self.worktrees.locks.take(Lock::Gc).await;
        let mut collected = Collected::default();
        let all = self.store.read(|db| Ok(db.worktrees()?)).await?;
        for stored in &all {
            if stored.review_at.is_some_and(|due| scope == Scope::Everything || due <= clock())
                && let Err(error) = self.review(stored, &mut collected).await
            {
                tracing::warn!(%error, worktree = %stored.record.id, "gc left a worktree as it was");
            }
        }
        let managed = all.iter().filter(|stored| stored.record.adopted.is_none());
        let asides: HashSet<Aside> =
            managed.map(|stored| Aside::of(&stored.record)).chain(self.existing_aside()).collect();
        for aside in &asides {
            self.drop_spares(aside, if scope == Scope::Everything { Millis::MAX } else { clock() }).await?;
            collected.orphans_deleted += self.clear_staging(aside)? + self.empty_trash(aside).await;
        }
        Ok(collected)
    }

    /// Whoever is filling a staging folder holds the worktree that it is named after.
    fn clear_staging(&self, aside: &Aside) -> ApiResult<u32> {
        let mut cleared = 0;
        for folder in folders::children(&aside.staging()) {
            let id = WorktreeId(folder.file_name().unwrap_or_default().to_string_lossy().into_owned());
            if let Some(_idle) = self.worktrees.locks.try_take(Lock::Worktree(id)) {
                self.throw_away(aside, &folder)?;
                cleared += 1;
            }
        }
        Ok(cleared)
    }

    async fn review(&self, stored: &StoredWorktree, collected: &mut Collected) -> ApiResult<()> {
        let no_check =
            stored.for_checks.then(|| self.worktrees.locks.try_take(Lock::MergeWorktree(stored.common_dir.clone())));
        if let Some(None) = no_check {
            return Ok(());
        }
        let mut held = self.hold(&stored.record.id).await?;
        let reviewed = match held.stored.stage {
            Stage::Live => held.review_live(collected).await,
            Stage::Archived => held.review_archived(collected).await,
            _ => Ok(()),
        };
        if held.stored.stage == Stage::Purged {
            return reviewed;
        }
        let before = held.stored.review_at;
        held.schedule_review();
        held.stored.review_at = held.stored.review_at.map(|due| if due <= clock() { clock() + DAY } else { due });
        if held.stored.review_at != before {
            held.save_unsynced().await?;
        }
        reviewed
    }
}

impl Held<'_> {
    pub fn mark_used(&mut self) {
        self.stored.used_at = now();
        self.schedule_review();
    }

    pub fn schedule_review(&mut self) {
        let StoredWorktree { record, archived, for_checks, used_at, .. } = &self.stored;
        self.stored.review_at = match (record.removed_at, archived) {
            (Some(removed_at), Some(archived)) => {
                Some(removed_at + if archived.compacted { PRUNE_AFTER } else { COMPACT_AFTER })
            }
            _ if *for_checks => Some(used_at + PRUNE_AFTER),
            _ => (record.owner_kind == OwnerKind::Session).then_some(used_at + ARCHIVE_AFTER),
        };
    }

    async fn review_live(&mut self, collected: &mut Collected) -> ApiResult<()> {
        let unused_since = clock() - if self.stored.for_checks { PRUNE_AFTER } else { ARCHIVE_AFTER };
        let has_terminal = self.engine.has_terminal_in(&self.stored.record.path);
        if self.stored.used_at > unused_since || has_terminal || self.ensure_removable().await.is_err() {
            return Ok(());
        }
        // Someone may be working there by hand.
        let path = self.stored.record.path.clone();
        self.stored.used_at = self.stored.used_at.max(blocking(move || Census::of(&path)).await?.last_change_millis());
        if self.stored.used_at > unused_since {
            return Ok(());
        }
        if self.stored.for_checks {
            return self.retire_checks().await;
        }
        if self.put_away().await?.is_none() {
            collected.removed.push(self.id().clone());
            self.compact().await?;
        }
        Ok(())
    }

    async fn review_archived(&mut self, collected: &mut Collected) -> ApiResult<()> {
        self.ensure_repository()?;
        let old = self.stored.record.removed_at.is_some_and(|removed_at| removed_at + PRUNE_AFTER <= clock());
        if old && !self.holds_unique_work().await? {
            self.purge().await?;
            collected.snapshots_pruned += 1;
            return Ok(());
        }
        self.compact().await
    }

    async fn compact(&mut self) -> ApiResult<()> {
        let Some(mut archived) = self.stored.archived.clone().filter(|archived| !archived.compacted) else {
            return Ok(());
        };
        let archive = self.archive();
        archived.unique_files = Some(self.archive_holds_unique_files().await?);
        self.stored.archived = Some(archived.clone());
        self.save().await?;
        fail_point("compact.recorded");
        if !archive.has_begun_compacting() {
            archive.drop_ignored_in(&archived.rebuildable).await?;
        }
        archive.compact(&self.snapshot()?).await?;
        fail_point("compact.dropped");
        archived.compacted = true;
        self.stored.archived = Some(archived);
        self.schedule_review();
        self.save_unsynced().await
    }
}
