//! Totals and collisions for the sessions that a window shows. Files are looked at only while someone waits here.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use coppice_api::changes::{ChangesSummary, Summary, Totals};
use coppice_api::{ApiError, ApiResult, Code, Handle, SessionKey};
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, sleep};

use super::collisions::AT_ONCE;
use crate::lifecycle::quitting;
use crate::{Call, Engine};

const MOST_SESSIONS: usize = 100;
/// An edit is seldom one write.
const SHORTEST_REST: Duration = Duration::from_millis(60);
/// However fast files change, looking at them takes a fifth of the time at most.
const REST_FACTOR: u32 = 4;

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl Engine {
    /// Also gives whether all their files are watched.
    async fn summarise(&self, keys: &[SessionKey]) -> ApiResult<(Summary, bool)> {
        let read = stream::iter(keys.to_vec()).map(|key| async move {
            let (site, origin) = self.subject(&key).await.ok()?;
            Some((self.work_at(&site, origin).await.ok(), key, site.worktree))
        });
        let read: Vec<_> = read.buffered(AT_ONCE).collect().await;
        let (mut sessions, mut worktrees, mut all_watched) = (Vec::new(), Vec::new(), true);
        for (work, session_key, worktree) in read.into_iter().flatten() {
            all_watched &= work.as_ref().is_some_and(|(_, watched)| *watched);
            let Some((work, _)) = work else { continue };
            sessions.push(Totals {
                session_key,
                stamp: digest((&work.base.tree, &work.now.head, &work.now.tree, &work.now.omitted)),
                files: work.files.len() as u32,
                added: work.files.iter().map(|file| file.added).sum(),
                removed: work.files.iter().map(|file| file.removed).sum(),
            });
            worktrees.extend(worktree.map(|worktree| (worktree, work)));
        }
        let collisions = self.collisions_among(worktrees).await?;
        Ok((Summary { version: digest(format!("{sessions:?}{collisions:?}")), sessions, collisions }, all_watched))
    }
}

impl Handle<ChangesSummary> for Call {
    async fn handle(&self, ChangesSummary { session_keys, after }: ChangesSummary) -> ApiResult<Summary> {
        if session_keys.len() > MOST_SESSIONS {
            return Err(ApiError::new(
                Code::LimitExceeded,
                format!("A summary covers at most {MOST_SESSIONS} sessions."),
            )
            .next_step("Ask for fewer."));
        }
        let (engine, superseded) = (&self.engine, self.supersede_wait());
        loop {
            let (stirred, began) = (engine.stirred(), Instant::now());
            let since = engine.changes.watcher().now();
            let (summary, all_watched) = engine.summarise(&session_keys).await?;
            if after.as_ref() != Some(&summary.version) {
                return Ok(summary);
            }
            let rest = SHORTEST_REST.max(began.elapsed() * REST_FACTOR);
            let next_look = async {
                tokio::select! {
                    () = engine.changes.watcher().changed(since) => {}
                    () = stirred, if !all_watched => {}
                }
                sleep(rest).await;
            };
            tokio::select! {
                () = next_look => {}
                () = superseded.cancelled() => return Ok(summary),
                () = engine.life.quitting.cancelled() => return Err(quitting()),
            }
        }
    }
}
