//! One spare checkout for each of the few projects used last.

use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use coppice_api::{ApiResult, Millis};
use coppice_git::{Checkout, Seal, Settings, Spare, folders};

use super::aside::Aside;
use super::gc::DAY;
use super::held::Held;
use super::locks::{Guard, Lock};
use crate::{Engine, lock};

const MOST_SPARES: usize = 3;
const KEPT_FOR: Millis = 3 * DAY;
const LEAST_FREE_BYTES: u64 = 1 << 30;
/// Lets the answer go out, and the agent be launched, first.
const BUILD_DELAY: Duration = Duration::from_millis(100);

pub(super) struct Reserved {
    spare: Spare,
    seal: Seal,
    _guards: [Guard; 2],
}

impl Reserved {
    pub async fn claim(self, worktree: &Checkout, commit: &str) -> ApiResult<()> {
        Ok(self.spare.claim(self.seal, worktree, commit).await?)
    }
}

impl Held<'_> {
    fn spare_folder(&self) -> PathBuf {
        self.aside().spares().join(&self.stored.record.repo_fingerprint)
    }

    /// The first to ask waits for a spare that is being built, which is quicker than starting over.
    pub async fn reserve_spare(&self, source: &Checkout, settings: &Settings, commit: &str) -> Option<Reserved> {
        let (locks, folder) = (&self.engine.worktrees.locks, self.spare_folder());
        let claim = locks.try_take(Lock::SpareClaim(folder.clone()))?;
        let guard = locks.take(Lock::Spare(folder.clone())).await;
        let watch = lock(&self.engine.worktrees.watches).remove(&folder);
        let spare = Spare { folder };
        let Some(seal) = spare.inspect(source, settings, commit, watch).await else {
            let _ = self.engine.discard_spare(&self.aside(), &spare);
            return None;
        };
        Some(Reserved { spare, seal, _guards: [claim, guard] })
    }
}

impl Engine {
    pub(super) fn prepare_spare(&self, like: &Held, source: Checkout, commit: String) {
        if !like.checkout().deserves_spare() {
            return;
        }
        let (engine, aside, spare) = (self.clone(), like.aside(), Spare { folder: like.spare_folder() });
        self.spawn(async move {
            tokio::time::sleep(BUILD_DELAY).await;
            if let Err(error) = engine.build_spare(&aside, &spare, &source, &commit).await {
                tracing::warn!(%error, "no spare checkout was made");
            }
            let mut newest_first = spares(&aside);
            newest_first.sort_by_cached_key(|spare| -expiry(spare));
            for spare in newest_first.into_iter().skip(MOST_SPARES) {
                if let Some(_idle) = engine.worktrees.locks.try_take(Lock::Spare(spare.folder.clone())) {
                    let _ = engine.discard_spare(&aside, &spare);
                }
            }
            engine.worktrees.changed.notify_one();
        });
    }

    async fn build_spare(&self, aside: &Aside, spare: &Spare, source: &Checkout, commit: &str) -> ApiResult<()> {
        let _guard = self.worktrees.locks.take(Lock::Spare(spare.folder.clone())).await;
        let roomy = coppice_git::free_bytes(&aside.worktree_dir).is_ok_and(|free| free >= LEAST_FREE_BYTES);
        if spare.built_at().is_some() || !roomy {
            return Ok(());
        }
        self.discard_spare(aside, spare)?;
        aside.make(spare.folder.clone())?;
        match spare.build(source, commit).await {
            Ok(watch) => lock(&self.worktrees.watches).extend(watch.map(|watch| (spare.folder.clone(), watch))),
            Err(error) => return self.discard_spare(aside, spare).and(Err(error.into())),
        }
        Ok(())
    }

    fn discard_spare(&self, aside: &Aside, spare: &Spare) -> ApiResult<()> {
        lock(&self.worktrees.watches).remove(&spare.folder);
        self.throw_away(aside, &spare.folder)
    }

    /// Throws away the spares that expire by `time`.
    pub(super) async fn drop_spares(&self, aside: &Aside, time: Millis) -> ApiResult<()> {
        for spare in spares(aside) {
            let _guard = self.worktrees.locks.take(Lock::Spare(spare.folder.clone())).await;
            if expiry(&spare) <= time {
                self.discard_spare(aside, &spare)?;
            }
        }
        Ok(())
    }
}

pub(super) fn spares(aside: &Aside) -> Vec<Spare> {
    folders::children(&aside.spares()).into_iter().map(|folder| Spare { folder }).collect()
}

/// One that is unfinished has expired.
pub(super) fn expiry(spare: &Spare) -> Millis {
    let age = spare.built_at().and_then(|built| built.duration_since(UNIX_EPOCH).ok());
    age.map_or(0, |age| age.as_millis() as Millis + KEPT_FOR)
}
