use coppice_api::loops::*;
use coppice_api::{ApiResult, Handle, LoopId, SessionKey, now};
use coppice_store::loops::{LoopTask, Message, Stage, StoredLoop};
use coppice_store::{TurnState, Tx};

use super::status::{live, stop};
use crate::sessions::{free_session, live_session};
use crate::{Call, Engine};

impl Handle<LoopsStart> for Call {
    async fn handle(&self, params: LoopsStart) -> ApiResult<OneLoop> {
        let LoopsStart { session_key, prompt, images, draft_id, .. } = params;
        let options = LoopOptions {
            max_iterations: params.max_iterations,
            strategy: params.strategy,
            completion_promise: params.completion_promise,
            check: params.check,
            verifier: params.verifier,
            max_minutes: params.max_minutes,
            max_tokens: params.max_tokens,
        };
        let session = self.engine.store.read(move |db| live_session(db, &session_key)).await?.session;
        let task = LoopTask { prompt, images: images.unwrap_or_default() };
        let new = self.engine.plan_loop(&session, task, options).await?;
        let started = self.engine.settle(move |tx| {
            draft_id.map(|id| tx.remove_draft(&id)).transpose()?;
            Ok(OneLoop { r#loop: new.record(tx)? })
        });
        started.await
    }
}

impl Handle<LoopsGet> for Call {
    async fn handle(&self, LoopsGet { session_key }: LoopsGet) -> ApiResult<LiveLoop> {
        let found = self.engine.store.read(move |db| {
            db.session(&session_key)?;
            Ok(LiveLoop { r#loop: db.loop_of(&session_key)?.map(|stored| stored.record) })
        });
        found.await
    }
}

impl Handle<LoopsList> for Call {
    async fn handle(&self, LoopsList { session_key }: LoopsList) -> ApiResult<Loops> {
        self.engine.store.read(move |db| Ok(Loops { loops: db.loops(session_key.as_ref())?, seq: db.seq()? })).await
    }
}

impl Handle<LoopsShow> for Call {
    async fn handle(&self, LoopsShow { id }: LoopsShow) -> ApiResult<LoopDetails> {
        let shown = self.engine.store.read(move |db| {
            Ok(LoopDetails {
                r#loop: db.stored_loop(&id)?.record,
                prompt: db.loop_task(&id)?.prompt,
                iterations: db.iterations(&id)?,
                seq: db.seq()?,
            })
        });
        shown.await
    }
}

impl Handle<LoopsIteration> for Call {
    async fn handle(&self, LoopsIteration { id, number }: LoopsIteration) -> ApiResult<IterationDetails> {
        self.engine.store.read(move |db| Ok(db.stored_loop(&id).and_then(|_| db.iteration(&id, number))?)).await
    }
}

impl Engine {
    /// Answers once whatever the change has voided is no longer running.
    async fn change_loop(
        &self,
        id: LoopId,
        change: impl FnOnce(&Tx, &mut StoredLoop) -> ApiResult<()> + Send + 'static,
    ) -> ApiResult<OneLoop> {
        let changed = self.settle(move |tx| {
            let mut stored = live(tx, &id)?;
            change(tx, &mut stored)?;
            tx.save_loop(&mut stored)?;
            Ok(stored.record)
        });
        let record = changed.await?;
        let id = record.id.clone();
        self.when_settled(move |db| Ok((!db.stored_loop(&id)?.tidy_due).then_some(()))).await?;
        Ok(OneLoop { r#loop: record })
    }
}

fn rebind(tx: &Tx, stored: &mut StoredLoop, key: SessionKey) -> ApiResult<()> {
    if key == stored.record.session_key {
        return Ok(());
    }
    if free_session(tx, &key)?.spawned_cwd != tx.session(&stored.record.session_key)?.spawned_cwd {
        (stored.origin, stored.opening.files) = (None, None);
    }
    let ended = tx.latest_turn(&key)?.filter(|turn| matches!(turn.state, TurnState::Ended(_)));
    (stored.stage, stored.seen, stored.turn) = (Stage::Adopted, ended.map(|turn| turn.run_id), None);
    (stored.fence, stored.tidy_due) = (stored.fence + 1, true);
    let record = &mut stored.record;
    (record.session_key, record.worker_key) = (key, None);
    if record.status.is_active() {
        record.status = LoopStatus::Running;
        record.reason = Some("It has moved here, and goes on after this session's next turn.".to_owned());
    }
    Ok(())
}

fn resume(tx: &Tx, stored: &mut StoredLoop) -> ApiResult<()> {
    if stored.record.status.is_active() && stored.stage != Stage::Adopted {
        return Ok(());
    }
    stored.excused = tx.latest_turn(stored.record.worker())?.map(|turn| turn.run_id);
    if stored.stage == Stage::Adopted {
        stored.stage = Stage::Due(Message { advances: true, resumes: false });
    }
    stored.fence += 1;
    let record = &mut stored.record;
    (record.status, record.reason, record.needs_user) = (LoopStatus::Running, None, false);
    record.running_since.get_or_insert_with(now);
    Ok(())
}

impl Handle<LoopsRebind> for Call {
    async fn handle(&self, LoopsRebind { id, session_key }: LoopsRebind) -> ApiResult<OneLoop> {
        self.engine.change_loop(id, |tx, stored| rebind(tx, stored, session_key)).await
    }
}

impl Handle<LoopsPause> for Call {
    async fn handle(&self, LoopsPause { id }: LoopsPause) -> ApiResult<OneLoop> {
        let paused = self.engine.change_loop(id, |tx, stored| match stored.record.status {
            LoopStatus::Paused => Ok(()),
            _ => stop(tx, stored, LoopStatus::Paused, Some("You paused it.".to_owned())),
        });
        paused.await
    }
}

impl Handle<LoopsResume> for Call {
    async fn handle(&self, LoopsResume { id }: LoopsResume) -> ApiResult<OneLoop> {
        self.engine.change_loop(id, resume).await
    }
}

impl Handle<LoopsCancel> for Call {
    async fn handle(&self, LoopsCancel { id }: LoopsCancel) -> ApiResult<OneLoop> {
        let reason = Some("You cancelled it.".to_owned());
        self.engine.change_loop(id, |tx, stored| stop(tx, stored, LoopStatus::Cancelled, reason)).await
    }
}
