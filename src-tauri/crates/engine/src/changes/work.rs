//! What each checkout holds, and how that differs from its base. Its files are read again only once they have changed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use coppice_api::ApiResult;
use coppice_api::changes::ChangedFile;
use coppice_api::checkpoints::Recording;
use coppice_git::{Contender, Watcher, blocking};
use tokio::sync::OwnedMutexGuard;

use super::collisions::Trials;
use crate::worktrees::Site;
use crate::{Engine, lock};

const KEPT_UNUSED: Duration = Duration::from_secs(10 * 60);

/// Held while its checkout is read, so that two calls do not both do that.
type Slot = Arc<tokio::sync::Mutex<Seen>>;

#[derive(Default)]
pub(crate) struct State {
    watcher: OnceLock<Watcher>,
    seen: Mutex<HashMap<PathBuf, (Instant, Slot)>>,
    pub(super) trials: Trials,
}

#[derive(Default)]
struct Seen {
    /// With the watcher's version of them.
    files: Option<(u64, Recording)>,
    work: Option<Arc<Work>>,
}

pub(super) struct Work {
    pub now: Recording,
    pub base: Recording,
    pub files: Vec<ChangedFile>,
    pub contender: Option<Contender>,
}

impl State {
    pub(super) fn watcher(&self) -> &Watcher {
        self.watcher.get_or_init(Watcher::default)
    }

    fn slot(&self, site: &Site) -> impl Future<Output = OwnedMutexGuard<Seen>> + use<> {
        let mut seen = lock(&self.seen);
        let slot = seen.remove(site.top()).map(|(_, slot)| slot).unwrap_or_default();
        seen.insert(site.top().to_owned(), (Instant::now(), slot.clone()));
        slot.lock_owned()
    }

    fn forget_unused(&self) {
        let unused: Vec<_> = lock(&self.seen).extract_if(|_, (used_at, _)| used_at.elapsed() > KEPT_UNUSED).collect();
        unused.iter().for_each(|(top, _)| self.watcher().forget(top));
    }
}

impl Engine {
    async fn look(&self, site: &Site, seen: &mut Seen, head: Option<String>) -> ApiResult<Recording> {
        let (engine, checkout) = (self.clone(), site.recorder.checkout().clone());
        let version = blocking(move || {
            engine.changes.forget_unused();
            Ok(engine.changes.watcher().version(&checkout))
        });
        let version = version.await?;
        let now = match seen.files.take() {
            Some((known, files)) if Some(known) == version && files.head == head => files,
            _ => site.recorder.record().await?,
        };
        seen.files = version.map(|version| (version, now.clone()));
        Ok(now)
    }

    pub(crate) async fn files_at(&self, site: &Site) -> ApiResult<Recording> {
        let mut seen = self.changes.slot(site).await;
        Box::pin(self.look(site, &mut seen, site.recorder.fork_point(Vec::new()).await?.0)).await
    }

    /// Also gives whether the files are watched. `origin` stands in for the base where there is no commit.
    pub(super) async fn work_at(&self, site: &Site, origin: Option<Recording>) -> ApiResult<(Arc<Work>, bool)> {
        let mut seen = self.changes.slot(site).await;
        let (head, fork) = site.recorder.fork_point(site.bases.clone()).await?;
        let now = Box::pin(self.look(site, &mut seen, head)).await?;
        let base = match (origin.filter(|_| fork.is_none()), &seen.work) {
            (Some(origin), _) => origin,
            (None, Some(known)) if fork.is_some() && known.base.head == fork => known.base.clone(),
            _ => site.recorder.of_commit(fork).await?,
        };
        let work = match seen.work.take().filter(|known| (&known.now, &known.base) == (&now, &base)) {
            Some(known) => known,
            None => {
                let files = site.recorder.changed_files(&base.tree, &now.tree).await?;
                let paths =
                    files.iter().flat_map(|file| file.renamed_from.iter().chain([&file.path])).map(PathBuf::from);
                let (recorder, tree) = (site.recorder.clone(), now.tree.clone());
                let contender = now.head.clone().map(|head| Contender { recorder, head, tree, paths: paths.collect() });
                Arc::new(Work { now, base, files, contender })
            }
        };
        Ok((seen.work.insert(work).clone(), seen.files.is_some()))
    }
}
