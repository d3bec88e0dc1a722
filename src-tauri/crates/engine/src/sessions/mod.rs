//! Sessions as records. What runs for one is in `host`.

mod archive;
mod create;
pub(crate) mod failed_start;
pub(crate) mod messages;
mod recover;
mod seed;
pub(crate) mod settle;
pub(crate) mod title;

use coppice_api::sessions::{
    Session, Sessions, SessionsList, SessionsMarkRead, SessionsStop, SessionsUpdate, StartStage,
};
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle, SessionKey};
use coppice_store::{Db, StoredSession};
pub(crate) use create::Role;
use futures_util::FutureExt;
pub(crate) use recover::recover;
pub(crate) use seed::Seed;

use crate::orchestration::teams::live_team_of;
use crate::{Call, Engine};

/// A session that has not been deleted.
pub(crate) fn live_session(db: &Db, key: &SessionKey) -> ApiResult<StoredSession> {
    Some(db.stored_session(key)?).filter(|stored| stored.session.archived_at.is_none()).ok_or_else(|| {
        ApiError::new(Code::NotFound, format!("Session {key} has been deleted."))
            .next_step(format!("Bring it back with `coppice restore {key}`."))
    })
}

/// A live session whose folder is known, which it is not while its worktree is being made.
pub(crate) fn settled_session(db: &Db, key: &SessionKey) -> ApiResult<Session> {
    let stored = live_session(db, key)?;
    if stored.start_stage == Some(StartStage::WorktreeCreate) {
        return Err(
            ApiError::new(Code::InvalidState, "The session is still starting.").next_step("Try again once it has.")
        );
    }
    Ok(stored.session)
}

/// A live session that no loop, run or team is driving.
pub(crate) fn free_session(db: &Db, key: &SessionKey) -> ApiResult<Session> {
    let session = live_session(db, key)?.session;
    let is_taken = session.loop_id.is_some()
        || !db.dispatches_held_by(key.as_str())?.is_empty()
        || live_team_of(db, key.as_str())?.is_some();
    let (why, next_step) = match db.loop_of(key)?.map(|own| own.record.id) {
        Some(id) => (format!("already has the loop {id}"), format!("Cancel that, with `coppice loop cancel {id}`.")),
        None if is_taken => ("is working for a run or a team".to_owned(), "Choose another session.".to_owned()),
        None => return Ok(session),
    };
    Err(ApiError::new(Code::InvalidState, format!("\"{}\" {why}.", session.title)).next_step(next_step))
}

impl Engine {
    /// Returns once nothing runs for the session, and a start that this cut short has been closed.
    async fn stop_session(&self, key: &SessionKey) -> ApiResult<()> {
        self.with_host(key, |host| host.stop().boxed()).await?;
        let key = key.clone();
        self.when_settled(move |db| Ok((!db.is_starting(&key)?).then_some(()))).await
    }
}

impl Handle<SessionsList> for Call {
    async fn handle(&self, SessionsList { agent_id, archived }: SessionsList) -> ApiResult<Sessions> {
        let listed = self.engine.store.read(move |db| {
            let mut sessions = if archived == Some(true) { db.archived_sessions()? } else { db.live_sessions()? };
            sessions.retain(|session| agent_id.as_ref().is_none_or(|id| *id == session.agent_id));
            Ok(Sessions { sessions })
        });
        listed.await
    }
}

impl Handle<SessionsUpdate> for Call {
    async fn handle(
        &self,
        SessionsUpdate { key, title, model, permission_mode }: SessionsUpdate,
    ) -> ApiResult<Session> {
        let title = title.as_deref().map(title::chosen).transpose()?;
        let change = move |stored: &mut StoredSession| {
            if let Some(title) = title {
                (stored.session.title, stored.titled) = (title, true);
            }
            stored.session.model = model.or(stored.session.model.take());
            stored.session.permission_mode = permission_mode.unwrap_or(stored.session.permission_mode);
        };
        self.engine.with_host(&key, |host| host.reconfigure(change).boxed()).await
    }
}

impl Handle<SessionsMarkRead> for Call {
    async fn handle(&self, SessionsMarkRead { key }: SessionsMarkRead) -> ApiResult<Empty> {
        let marked = self.engine.store.write_unsynced(move |tx| {
            tx.update_session(&key, |stored| stored.session.unread = false)?;
            Ok(Empty {})
        });
        marked.await
    }
}

impl Handle<SessionsStop> for Call {
    async fn handle(&self, SessionsStop { key }: SessionsStop) -> ApiResult<Empty> {
        self.engine.interrupt_loop(&key).await?;
        self.engine.stop_session(&key).await.map(|()| Empty {})
    }
}
