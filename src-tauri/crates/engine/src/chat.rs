//! Messages, their queue, and the transcript.

use std::time::Duration;

use coppice_api::chat::*;
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle, RunId};
use coppice_store::{Db, Turn, TurnState};
use futures_util::FutureExt;

use crate::host::{Delivery, Placing};
use crate::lifecycle::quitting;
use crate::sessions::messages::{check_message, continuation, new_turn, still_queued};
use crate::{Call, Engine};

const DEFAULT_PAGE: u32 = 100;
const LARGEST_PAGE: u32 = 1000;

impl Handle<ChatSend> for Call {
    async fn handle(&self, params: ChatSend) -> ApiResult<Sent> {
        let ChatSend { session_key, message, images, idempotency_key, deliver, steer, draft_id } = params;
        let turn = new_turn(&session_key, message, images.unwrap_or_default(), deliver != Some(false))?;
        let placing = if steer == Some(true) { Placing::Now } else { Placing::Last };
        let delivery = Delivery { turn, placing, idempotency_key, draft_id };
        self.engine.with_host(&session_key, move |host| host.deliver(delivery).boxed()).await
    }
}

impl Handle<ChatContinue> for Call {
    async fn handle(&self, ChatContinue { session_key }: ChatContinue) -> ApiResult<Sent> {
        let key = session_key.clone();
        let cut_off = self.engine.store.read(move |db| cut_off_turn(db, &key)).await?;
        // Two clicks on Continue send one message.
        let idempotency_key = Some(format!("continue {}", cut_off.run_id));
        let turn = Turn {
            run_id: RunId::fresh(),
            state: TurnState::Queued,
            message: continuation(&cut_off.message),
            problem: None,
            ..cut_off
        };
        let delivery = Delivery { turn, placing: Placing::First, idempotency_key, draft_id: None };
        self.engine.with_host(&session_key, move |host| host.deliver(delivery).boxed()).await
    }
}

fn cut_off_turn(db: &Db, key: &coppice_api::SessionKey) -> ApiResult<Turn> {
    db.session(key)?;
    let ended = db.last_sent_turn(key)?.filter(|turn| matches!(turn.state, TurnState::Ended(_)));
    ended.ok_or_else(|| {
        ApiError::new(Code::InvalidState, "This session has no ended turn to continue.")
            .next_step("Send it a message instead.")
    })
}

impl Handle<AgentWait> for Call {
    async fn handle(&self, AgentWait { run_id, timeout_ms }: AgentWait) -> ApiResult<Waited> {
        let known = run_id.clone();
        if let Some(waited) = ending(self.engine.store.read(move |db| Ok(db.turn(&known)?)).await?) {
            return Ok(waited);
        }
        let limit = timeout_ms.map_or(Duration::MAX, Duration::from_millis);
        let waited = tokio::time::timeout(limit, self.engine.turn_end(run_id)).await;
        waited.unwrap_or(Ok(Waited { status: TurnStatus::Timeout, problem: None }))
    }
}

fn ending(turn: Turn) -> Option<Waited> {
    let TurnState::Ended(status) = turn.state else { return None };
    Some(Waited { status, problem: turn.problem })
}

impl Engine {
    /// Sends a message that Coppice has written for the user.
    pub(crate) async fn tell_session(
        &self,
        key: &coppice_api::SessionKey,
        message: String,
        idempotency_key: Option<String>,
    ) -> ApiResult<Sent> {
        let turn = new_turn(key, message, Vec::new(), true)?;
        let delivery = Delivery { turn, placing: Placing::Last, idempotency_key, draft_id: None };
        self.with_host(key, move |host| host.deliver(delivery).boxed()).await
    }

    pub(crate) async fn turn_end(&self, run_id: RunId) -> ApiResult<Waited> {
        let quit = self.life.quitting.clone();
        let ended = self.when_settled(move |db| match db.turn(&run_id) {
            Ok(turn) if turn.state == TurnState::Queued && quit.is_cancelled() => Err(quitting()),
            Ok(turn) => Ok(ending(turn)),
            // It was queued behind a start that failed.
            Err(coppice_store::StoreError::NoTurn(_)) => Ok(Some(Waited { status: TurnStatus::Error, problem: None })),
            Err(error) => Err(error.into()),
        });
        ended.await
    }
}

impl Handle<ChatAbort> for Call {
    async fn handle(&self, ChatAbort { session_key }: ChatAbort) -> ApiResult<Empty> {
        self.engine.interrupt_loop(&session_key).await?;
        self.engine.with_host(&session_key, |host| host.abort().boxed()).await?;
        Ok(Empty {})
    }
}

impl Handle<ChatHistory> for Call {
    async fn handle(&self, ChatHistory { session_key, before, limit }: ChatHistory) -> ApiResult<History> {
        let limit = limit.unwrap_or(DEFAULT_PAGE).min(LARGEST_PAGE) as usize;
        let history = self.engine.store.read(move |db| {
            db.session(&session_key)?;
            Ok(db.history(&session_key, before, limit)?)
        });
        history.await
    }
}

impl Handle<ChatItemText> for Call {
    async fn handle(&self, ChatItemText { item_id, offset }: ChatItemText) -> ApiResult<ItemText> {
        self.engine.store.read(move |db| Ok(db.item_text(item_id, offset.unwrap_or(0))?)).await
    }
}

impl Handle<ChatState> for Call {
    async fn handle(&self, ChatState { session_key: key }: ChatState) -> ApiResult<ChatStateResult> {
        let state = self.engine.store.read(move |db| {
            db.session(&key)?;
            Ok(ChatStateResult { queue: db.queue(&key)?, options: db.session_options(&key)?, seq: db.seq()? })
        });
        state.await
    }
}

impl Handle<QueueEdit> for Call {
    async fn handle(&self, QueueEdit { run_id, message }: QueueEdit) -> ApiResult<Empty> {
        let edited = self.engine.store.write(move |tx| {
            let turn = still_queued(tx, &run_id)?;
            check_message(&message, &turn.images)?;
            tx.reword_turn(&run_id, &message)?;
            tx.announce_queue(&turn.session_key)?;
            Ok(Empty {})
        });
        edited.await
    }
}

impl Handle<QueueRemove> for Call {
    async fn handle(&self, QueueRemove { run_id }: QueueRemove) -> ApiResult<Empty> {
        let removed = self.engine.settle(move |tx| {
            let turn = still_queued(tx, &run_id)?;
            tx.advance_turn(&run_id, TurnState::Ended(TurnStatus::Aborted), None)?;
            tx.announce_queue(&turn.session_key)?;
            Ok(Empty {})
        });
        removed.await
    }
}

impl Handle<QueueSend> for Call {
    async fn handle(&self, QueueSend { run_id }: QueueSend) -> ApiResult<Empty> {
        let turn = self.engine.store.read(move |db| still_queued(db, &run_id)).await?;
        self.engine.with_host(&turn.session_key, move |host| host.hurry(turn.run_id).boxed()).await?;
        Ok(Empty {})
    }
}
