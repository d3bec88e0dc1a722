use coppice_api::engine::EventsSubscribe;
use coppice_api::wire::EventLine;
use coppice_api::{ApiResult, Event, Seq};
use tokio::sync::mpsc;

use crate::Connection;

/// A subscription's events, in order and each once. It keeps its connection open.
pub struct Events {
    lines: mpsc::UnboundedReceiver<EventLine>,
    last: Seq,
    connection: Connection,
}

impl Events {
    pub(crate) fn new(lines: mpsc::UnboundedReceiver<EventLine>, after: Seq, connection: Connection) -> Self {
        Self { lines, last: after, connection }
    }

    /// Gives `None` once the engine has gone or a later subscription has replaced this one.
    pub async fn next(&mut self) -> Option<EventLine> {
        loop {
            let line = self.lines.recv().await?;
            if self.admits(&line) {
                return Some(line);
            }
        }
    }

    /// An event that has already arrived, for gathering a batch.
    pub fn try_next(&mut self) -> Option<EventLine> {
        loop {
            let line = self.lines.try_recv().ok()?;
            if self.admits(&line) {
                return Some(line);
            }
        }
    }

    /// The next event that this version knows.
    pub async fn next_event(&mut self) -> Option<Event> {
        loop {
            if let Ok(event) = serde_json::from_str(&self.next().await?.json) {
                return Some(event);
            }
        }
    }

    /// The events that have been committed and not yet read. An answer can overtake the events of its own call.
    pub async fn rest(&mut self) -> ApiResult<Vec<Event>> {
        let newest = self.connection.call(EventsSubscribe { after: Some(self.last) }).await?.seq;
        let mut events = Vec::new();
        while self.last < newest
            && let Some(line) = self.next().await
        {
            events.extend(serde_json::from_str(&line.json).ok());
        }
        Ok(events)
    }

    /// Lines of a replaced subscription may still be on their way; they do not follow on from `last`.
    fn admits(&mut self, line: &EventLine) -> bool {
        let follows = line.seq - 1 == self.last || matches!(serde_json::from_str(&line.json), Ok(Event::Reset {}));
        if follows {
            self.last = line.seq;
        }
        follows
    }
}
