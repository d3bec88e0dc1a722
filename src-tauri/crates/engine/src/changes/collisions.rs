//! Finds the worktrees whose work would conflict. A pair is tried only if both touch a file, and once for each content.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use coppice_api::worktrees::{Collision, Collisions, Worktree, WorktreesCollisions};
use coppice_api::{ApiResult, Handle};
use coppice_git::{Contender, blocking};
use futures_util::{StreamExt, stream};

use super::work::Work;
use crate::{Call, Engine, lock};

const MOST_REMEMBERED: usize = 20_000;
pub(super) const AT_ONCE: usize = 4;

/// By each side's base, HEAD and files.
#[derive(Default)]
pub(super) struct Trials(Mutex<HashMap<String, Vec<String>>>);

impl Trials {
    fn conflicts(&self, one: &Work, other: &Work) -> Option<Vec<String>> {
        let (ours, theirs): (&Contender, _) = one.contender.as_ref().zip(other.contender.as_ref())?;
        if !ours.overlaps(theirs) {
            return None;
        }
        let key = [&one.base.tree, &ours.head, &ours.tree, &other.base.tree, &theirs.head, &theirs.tree]
            .map(String::as_str)
            .concat();
        if let Some(known) = lock(&self.0).get(&key) {
            return Some(known.clone());
        }
        let files =
            ours.conflicts_with(theirs).inspect_err(|error| tracing::warn!(%error, "a trial merge failed")).ok()?;
        let mut known = lock(&self.0);
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        known.insert(key, files.clone());
        Some(files)
    }
}

impl Engine {
    pub(super) async fn collisions_among(&self, mut all: Vec<(Worktree, Arc<Work>)>) -> ApiResult<Vec<Collision>> {
        all.sort_by(|(one, _), (other, _)| (one.created_at, &one.id).cmp(&(other.created_at, &other.id)));
        all.dedup_by(|(one, _), (other, _)| one.id == other.id);
        let engine = self.clone();
        let found = blocking(move || {
            let pairs =
                all.iter().enumerate().flat_map(|(index, one)| all[index + 1..].iter().map(move |other| (one, other)));
            let collisions = pairs
                .filter(|((one, _), (other, _))| one.repo_fingerprint == other.repo_fingerprint)
                .filter_map(|((one, ours), (other, theirs))| {
                    let files = engine.changes.trials.conflicts(ours, theirs).filter(|files| !files.is_empty())?;
                    Some(Collision { worktrees: [one.id.clone(), other.id.clone()], files })
                });
            Ok(collisions.collect())
        });
        Ok(found.await?)
    }
}

impl Handle<WorktreesCollisions> for Call {
    async fn handle(&self, WorktreesCollisions { repo_root }: WorktreesCollisions) -> ApiResult<Collisions> {
        let engine = &self.engine;
        let root = engine.locate(&repo_root).await?.root;
        let stored = engine.store.read(move |db| Ok(db.worktrees_of_project(&root)?)).await?;
        let sites: Vec<_> = stored
            .into_iter()
            .filter(|stored| stored.is_listed())
            .flat_map(|stored| engine.site_of_worktree(stored))
            .collect();
        let read =
            stream::iter(sites).map(|site| async move { engine.work_at(&site, None).await.ok().zip(site.worktree) });
        let read: Vec<_> = read.buffered(AT_ONCE).collect().await;
        let all = read.into_iter().flatten().map(|((work, _), worktree)| (worktree, work)).collect();
        Ok(Collisions { collisions: engine.collisions_among(all).await? })
    }
}
