//! Routes each line from the engine to the call or the subscription that waits for it.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use coppice_api::wire::EventLine;
use coppice_api::{ApiError, ApiResult, Seq};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::sync::{mpsc, oneshot};

type Reply = ApiResult<Box<RawValue>>;

#[derive(Default)]
pub(crate) struct Inbound(Mutex<Routes>);

#[derive(Default)]
struct Routes {
    closed: bool,
    last_id: u64,
    replies: HashMap<u64, oneshot::Sender<Reply>>,
    // Unbounded, because a listener that makes a call must not wait behind its own unread events.
    events: Option<mpsc::UnboundedSender<EventLine>>,
}

#[derive(Deserialize)]
struct Frame {
    seq: Option<Seq>,
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    error: Option<ApiError>,
}

impl Inbound {
    fn routes(&self) -> MutexGuard<'_, Routes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn expect_reply(&self) -> Option<(u64, oneshot::Receiver<Reply>)> {
        let mut routes = Some(self.routes()).filter(|routes| !routes.closed)?;
        let (reply, answer) = oneshot::channel();
        let id = routes.last_id + 1;
        routes.last_id = id;
        routes.replies.insert(id, reply);
        Some((id, answer))
    }

    pub fn expect_events(&self) -> mpsc::UnboundedReceiver<EventLine> {
        let (events, lines) = mpsc::unbounded_channel();
        self.routes().events = Some(events);
        lines
    }

    pub fn close(&self) {
        *self.routes() = Routes { closed: true, ..Routes::default() };
    }

    pub async fn read(&self, reader: impl AsyncRead + Unpin) {
        let mut lines = BufReader::with_capacity(64 << 10, reader).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            let Ok(frame) = serde_json::from_str::<Frame>(&line) else { return };
            let mut routes = self.routes();
            if let Some((seq, events)) = frame.seq.zip(routes.events.as_ref()) {
                let _ = events.send(EventLine { seq, json: line.into() });
            } else if let Some(reply) = frame.id.and_then(|id| routes.replies.remove(&id)) {
                let missing = || ApiError::runtime("The engine answered with neither a result nor an error.");
                let _ = reply.send(frame.result.ok_or_else(|| frame.error.unwrap_or_else(missing)));
            }
        }
    }
}
