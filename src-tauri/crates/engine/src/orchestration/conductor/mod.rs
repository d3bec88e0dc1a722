//! Does what the records call for, whenever they or a session may have changed. It keeps no state that matters.

mod agenda;
mod merging;
pub(super) mod turns;

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use agenda::{Agenda, Chore};
use coppice_api::orchestration::{RunStatus, TaskStatus};
use coppice_api::{ApiResult, Code, DispatchId, GraphId};
use coppice_store::orchestration::StoredTask;
use futures_util::FutureExt;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::attempts::with_live_dispatch;
use super::graph::with_run;
use super::runs::{Budget, budget};
use super::workers::start::{Hire, live_workers};
use crate::{Engine, fail_point, lock};

/// How long a chore that failed is left before it is tried again.
const RETRY_PAUSE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Conductor {
    changed: Notify,
    /// The chores under way, each with the means to drop it.
    busy: Mutex<HashMap<Chore, CancellationToken>>,
}

impl Conductor {
    pub fn wake(&self) {
        self.changed.notify_one();
    }
}

impl Engine {
    pub(crate) async fn conduct(self) {
        let mut awake = None;
        while !self.life.quitting.is_cancelled() {
            let max_workers = || self.config().unwrap_or_default().orchestration.max_workers();
            let agenda = self.store.read(Agenda::read).await.unwrap_or_else(|error| {
                tracing::error!(%error, "the conductor cannot read the store");
                Agenda { look_again_in: Some(RETRY_PAUSE), ..Agenda::default() }
            });
            for chore in agenda.chores(max_workers) {
                self.begin_chore(chore);
            }
            awake = agenda.unattended_work.then(|| awake.unwrap_or_else(|| self.keep_awake()));
            let changed =
                tokio::time::timeout(agenda.look_again_in.unwrap_or(Duration::MAX), self.conductor.changed.notified());
            self.life.quitting.run_until_cancelled(changed).await;
        }
    }

    /// Unless it is under way.
    fn begin_chore(&self, chore: Chore) {
        let mut busy = lock(&self.conductor.busy);
        if busy.contains_key(&chore) {
            return;
        }
        let (engine, dropped) = (self.clone(), self.life.quitting.child_token());
        busy.insert(chore.clone(), dropped.clone());
        self.spawn(async move {
            let done = engine.do_chore(chore.clone(), dropped).boxed().await;
            if let Err(error) = &done {
                tracing::error!(%error, ?chore, "a chore failed");
                tokio::time::sleep(RETRY_PAUSE).await;
            }
            lock(&engine.conductor.busy).remove(&chore);
            engine.conductor.wake();
        });
    }

    async fn do_chore(&self, chore: Chore, dropped: CancellationToken) -> ApiResult<()> {
        match chore {
            Chore::Schedule(run) => self.schedule(run).await,
            Chore::Tend(key) => {
                let own = key.clone();
                self.with_host(&key, |host| host.offer(move |tx| turns::next(tx, &own)).boxed()).await
            }
            Chore::Revive(id) => self.store.write_unsynced(move |tx| turns::revive(tx, &id)).await,
            Chore::CutShort(key) => self.with_host(&key, |host| host.stop().boxed()).await,
            Chore::Halt(id) => self.halt(id).await,
            Chore::Merge(id) => dropped.run_until_cancelled(self.merge_work(id).boxed()).await.unwrap_or(Ok(())),
            Chore::Loop(id) => dropped.run_until_cancelled(self.drive_loop(id).boxed()).await.unwrap_or(Ok(())),
            Chore::Team(id, errand) => self.run_errand(id, errand).boxed().await,
            Chore::CleanUp(id) => self.clean_up(id).boxed().await,
        }
    }

    /// Pauses a run whose budget is used up, or else fills its free places.
    async fn schedule(&self, id: GraphId) -> ApiResult<()> {
        let max_workers = self.config().unwrap_or_default().orchestration.max_workers();
        let claimed = self.store.write(move |tx| {
            with_run(tx, &id, |graph| {
                let run = &graph.run.record;
                let Some(schedule) = run.schedule.clone().filter(|_| run.status == RunStatus::Running) else {
                    return Ok(Vec::new());
                };
                let places = schedule
                    .max_parallel
                    .saturating_sub(run.counts.dispatched)
                    .min(max_workers.saturating_sub(live_workers(tx)?));
                if let Budget::UsedUp(problem) = budget(tx, &graph.run)? {
                    return graph.pause_because(problem).map(|()| Vec::new());
                }
                let hire = |mut task: StoredTask| {
                    let agent = task.record.agent.clone().unwrap_or_else(|| schedule.agent.clone());
                    graph.hire(&mut task, Hire { agent, mode: schedule.permission_mode, from: None, starter_depth: 0 })
                };
                tx.tasks_that_are(&id, TaskStatus::Ready, places)?.into_iter().map(hire).collect()
            })
        });
        claimed.await?.into_iter().for_each(|hired| drop(self.start_worker(hired)));
        Ok(())
    }

    async fn halt(&self, id: DispatchId) -> ApiResult<()> {
        let known = id.clone();
        if let Some(key) = self.store.read(move |db| Ok(db.dispatch(&known)?.record.session_key)).await? {
            self.with_host(&key, |host| host.pause().boxed()).await?;
        }
        let marked = self.store.write_unsynced(move |tx| {
            with_live_dispatch(tx, &id, |graph, dispatch| {
                dispatch.halted = graph.run.record.status == RunStatus::Paused;
                Ok(())
            })
        });
        marked.await.map(drop)
    }

    /// Archives what an ended dispatch owned.
    async fn clean_up(&self, id: DispatchId) -> ApiResult<()> {
        if let Some(merge) = lock(&self.conductor.busy).get(&Chore::Merge(id.clone())) {
            merge.cancel();
        }
        fail_point("worker.ended");
        let known = id.clone();
        let dispatch = self.store.read(move |db| Ok(db.dispatch(&known)?)).await?;
        let archived = match (&dispatch.record.session_key, &dispatch.record.worktree_id) {
            (Some(key), _) if dispatch.own_session => self.delete_session(key).await.map(drop),
            (_, Some(worktree)) if dispatch.own_worktree => self.archive_worktree(worktree).await.map(drop),
            _ => Ok(()),
        };
        match archived {
            Err(error) if error.code == Code::EngineUnavailable => return Err(error),
            // A start that failed has left nothing. Anything else stays where it is, and gc comes back to it.
            Err(error) if error.code != Code::NotFound => tracing::warn!(%id, %error, "a worker was not archived"),
            _ => {}
        }
        let cleaned = self.settle(move |tx| {
            let mut dispatch = tx.dispatch(&id)?;
            dispatch.cleanup_due = false;
            Ok(tx.save_dispatch(&dispatch)?)
        });
        cleaned.await
    }
}
