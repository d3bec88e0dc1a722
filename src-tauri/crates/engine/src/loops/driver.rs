//! Takes one loop from step to step, within its caps, until it stops or its fence moves.

use std::future::pending;
use std::path::PathBuf;
use std::time::Duration;

use coppice_api::loops::{IterationOutcome, Loop, LoopStatus};
use coppice_api::sessions::{Session, SessionStatus};
use coppice_api::{ApiError, ApiResult, LoopId, Millis, Problem, SessionKey};
use coppice_git::folders;
use coppice_store::loops::{Files, Message, Stage, StoredLoop};
use coppice_store::{Db, Turn, Tx};
use futures_util::FutureExt;
use tokio::time::{Instant, sleep};

use super::status::{fenced, stop, tell_user};
use crate::Engine;
use crate::worktrees::Site;

/// An agent reports its tokens just before its turn ends, and a turn that is about to end is left to.
const CLOSING_WORDS: Duration = Duration::from_secs(2);

pub(super) struct Driver {
    pub engine: Engine,
    pub stored: StoredLoop,
    /// When the worker's last turn was seen to have ended.
    pub rested_at: Instant,
    site: Option<Site>,
}

/// Why a loop goes no further.
pub(super) struct Halt(pub LoopStatus, pub String);

pub(super) type Step<T = ()> = Result<T, Halt>;

impl From<ApiError> for Halt {
    fn from(error: ApiError) -> Self {
        Self(LoopStatus::Failed, explained(error.into()))
    }
}

pub(super) fn explained(Problem { message, next_steps }: Problem) -> String {
    next_steps.into_iter().fold(message, |text, step| format!("{text}\n{step}"))
}

pub(super) fn within_tokens(record: &Loop) -> Step {
    match record.max_tokens.filter(|cap| record.spent.tokens >= *cap) {
        Some(cap) => Err(Halt(LoopStatus::Exhausted, format!("It has used its {cap} tokens."))),
        None => Ok(()),
    }
}

fn is_at_rest(db: &Db, key: &SessionKey) -> ApiResult<bool> {
    Ok(matches!(db.session(key)?.status, SessionStatus::Idle | SessionStatus::Failed))
}

/// The worker's latest turn, if nothing is under way in it or in the loop's own session.
pub(super) fn at_rest(db: &Db, record: &Loop) -> ApiResult<Option<Option<Turn>>> {
    let rests = is_at_rest(db, &record.session_key)? && is_at_rest(db, record.worker())?;
    Ok(if rests { Some(db.latest_turn(record.worker())?) } else { None })
}

impl Engine {
    pub(crate) async fn drive_loop(&self, id: LoopId) -> ApiResult<()> {
        let known = id.clone();
        let stored = self.store.read(move |db| Ok(db.stored_loop(&known)?)).await?;
        let (record, fence) = (stored.record.clone(), stored.fence);
        let mut driver = Driver { engine: self.clone(), stored, rested_at: Instant::now(), site: None };
        driver.tidy().boxed().await?;
        if !record.status.is_active() {
            return Ok(());
        }
        let watched = id.clone();
        let voided = self.when_settled(move |db| Ok((db.stored_loop(&watched)?.fence != fence).then_some(())));
        let ended = tokio::select! {
            biased;
            voided = voided => return voided,
            halt = out_of_time(&record) => halt,
            halt = self.out_of_tokens(&record) => halt,
            halt = driver.run().boxed() => halt,
        };
        let Some(Halt(status, reason)) = ended.err().filter(|_| !self.life.quitting.is_cancelled()) else {
            return Ok(());
        };
        let notify = self.wants_notifications();
        let halted = self.settle(move |tx| {
            let Ok(mut stored) = fenced(tx, &id, fence) else { return Ok(()) };
            stop(tx, &mut stored, status, Some(reason))?;
            tell_user(tx, &mut stored.record, notify)?;
            Ok(tx.save_loop(&mut stored)?)
        });
        halted.await
    }

    /// Cuts off a turn that goes on past the cap. Each step sees to it that no other begins.
    async fn out_of_tokens(&self, record: &Loop) -> Step {
        if record.max_tokens.is_none() {
            return pending().await;
        }
        let id = record.id.clone();
        let halt = self.when_settled(move |db| Ok(within_tokens(&db.stored_loop(&id)?.record).err())).await?;
        sleep(CLOSING_WORDS).await;
        let (id, key) = (record.id.clone(), record.session_key.clone());
        let working = self.when_settled(move |db| {
            let sessions = db.loop_children(&id)?.into_iter().chain([key.clone()]);
            Ok(sessions.map(|key| is_at_rest(db, &key)).collect::<ApiResult<Vec<_>>>()?.contains(&false).then_some(()))
        });
        working.await?;
        Err(halt)
    }
}

async fn out_of_time(record: &Loop) -> Step {
    let left = ((record.max_minutes * 60_000.0) as Millis).saturating_sub(record.elapsed_ms());
    if left > 0 {
        sleep(Duration::from_millis(left.unsigned_abs())).await;
    }
    Err(Halt(LoopStatus::Exhausted, format!("It has used its {} minutes.", record.max_minutes)))
}

impl Driver {
    async fn run(&mut self) -> Step {
        let fence = self.stored.fence;
        if self.stored.origin.is_none() && self.stored.stage != Stage::Due(Message::default()) {
            self.mark_origin().await?;
        }
        while self.stored.fence == fence {
            match self.stored.stage {
                Stage::Due(message) => self.send(message).boxed().await?,
                Stage::Sending(message) => self.await_acceptance(message).boxed().await?,
                Stage::Working | Stage::Adopted => self.judge().boxed().await?,
            }
        }
        Ok(())
    }

    /// Wraps `change` as a whole change to the store, which gives the loop as it leaves it.
    pub fn changing<T, F>(&self, change: F) -> impl FnOnce(&Tx) -> ApiResult<(StoredLoop, T)> + use<T, F>
    where
        F: FnOnce(&Tx, &mut StoredLoop) -> ApiResult<T>,
    {
        let (id, fence) = (self.stored.record.id.clone(), self.stored.fence);
        move |tx| {
            let mut stored = fenced(tx, &id, fence)?;
            let result = change(tx, &mut stored)?;
            tx.save_loop(&mut stored)?;
            Ok((stored, result))
        }
    }

    pub async fn commit(
        &mut self,
        change: impl FnOnce(&Tx, &mut StoredLoop) -> ApiResult<()> + Send + 'static,
    ) -> ApiResult<()> {
        self.stored = self.engine.settle(self.changing(change)).await?.0;
        Ok(())
    }

    /// For a change that would be made again if a power cut lost it.
    pub async fn note(
        &mut self,
        change: impl FnOnce(&Tx, &mut StoredLoop) -> ApiResult<()> + Send + 'static,
    ) -> ApiResult<()> {
        self.stored = self.engine.store.write_unsynced(self.changing(change)).await?.0;
        Ok(())
    }

    pub async fn reload(&mut self) -> ApiResult<()> {
        let (id, fence) = (self.stored.record.id.clone(), self.stored.fence);
        self.stored = self.engine.store.read(move |db| fenced(db, &id, fence)).await?;
        Ok(())
    }

    pub fn session(&self) -> impl Future<Output = ApiResult<Session>> {
        let key = self.stored.record.session_key.clone();
        self.engine.store.read(move |db| Ok(db.session(&key)?))
    }

    pub fn folder(&self) -> PathBuf {
        self.engine.home.join("loops").join(self.stored.record.id.as_str())
    }

    pub async fn site(&mut self) -> ApiResult<Site> {
        if let Some(site) = &self.site {
            return Ok(site.clone());
        }
        Ok(self.site.insert(self.engine.site_of(&self.session().await?).await?).clone())
    }

    pub async fn record_files(&mut self) -> ApiResult<Files> {
        let site = self.site().await?;
        let recording = self.engine.files_at(&site).await?;
        Ok(Files { rest: site.recorder.stamp_unread(&recording).await?, tree: recording.tree })
    }

    /// A loop whose files cannot be recorded still runs, without diffs.
    pub async fn mark_origin(&mut self) -> ApiResult<()> {
        let files = self.record_files().await.ok();
        let marked = self.note(|_, stored| {
            stored.origin = files.as_ref().map(|files| files.tree.clone());
            stored.closing.iter_mut().for_each(|closing| closing.files = files.clone());
            stored.opening.files = files;
            Ok(())
        });
        marked.await
    }

    /// Ends what an earlier driver left running, and clears up after a loop that has ended.
    async fn tidy(&mut self) -> ApiResult<()> {
        self.dismiss_children().await?;
        let cleared = match self.stored.record.status.is_live() {
            true => delete(self.copy_folder()).await,
            false => self.wind_up().await.and(delete(self.folder()).await),
        };
        if let Err(error) = cleared {
            tracing::warn!(id = %self.stored.record.id, %error, "a loop was not cleared up after");
        }
        let (id, fence) = (self.stored.record.id.clone(), self.stored.fence);
        if self.stored.tidy_due {
            let tidied = self.engine.settle(move |tx| {
                let mut stored = tx.stored_loop(&id)?;
                stored.tidy_due &= stored.fence != fence;
                Ok(tx.save_loop(&mut stored)?)
            });
            tidied.await?;
        }
        Ok(())
    }

    /// Stops the loop's own turn, and keeps the diff of an iteration that was cut short.
    async fn wind_up(&mut self) -> ApiResult<()> {
        let Loop { id, session_key, iteration: number, status, .. } = self.stored.record.clone();
        if let Some(turn) = self.stored.turn.clone().filter(|_| status != LoopStatus::Failed) {
            let own = turn.clone();
            self.engine.with_host(&session_key, |host| host.abort_turn(own).boxed()).await?;
            self.engine.turn_end(turn).await?;
        }
        let mut last = self.engine.store.read(move |db| Ok(db.iteration(&id, number)?)).await?;
        let cut_short = last.iteration.outcome == Some(IterationOutcome::Stopped) && self.stored.origin.is_some();
        if !cut_short || self.session().await?.archived_at.is_some() {
            return Ok(());
        }
        self.survey(&mut last).await;
        self.note(move |tx, stored| Ok(tx.save_iteration(&stored.record.id, last.iteration, &last.findings)?)).await
    }
}

pub(super) async fn delete(folder: PathBuf) -> ApiResult<()> {
    Ok(coppice_git::blocking(move || folders::delete(&folder)).await?)
}
