//! The numbered log that clients follow.

use std::sync::Arc;

use coppice_api::wire::EventLine;
use coppice_api::{ApiResult, Event, Seq};
use serde::Serialize;
use tokio::sync::broadcast::{self, error::RecvError};

use crate::{Db, Result, Store, Tx};

/// A client further behind than this is better served by a new snapshot.
const EVENTS_KEPT: Seq = 10_000;
const CATCH_UP_PAGE: Seq = 256;

fn line(seq: Seq, event: &Event) -> Result<EventLine> {
    #[derive(Serialize)]
    struct Numbered<'a> {
        #[serde(flatten)]
        event: &'a Event,
        seq: Seq,
    }
    Ok(EventLine { seq, json: serde_json::to_string(&Numbered { event, seq })?.into() })
}

impl Db<'_> {
    /// The number of the last event in this view.
    pub fn seq(&self) -> Result<Seq> {
        Ok(self.first("SELECT seq FROM events ORDER BY seq DESC LIMIT 1", [], |row| row.get(0))?.unwrap_or(0))
    }

    /// The next page of events, or a reset when what follows `after` is not kept.
    fn events_after(&self, after: Seq) -> Result<Vec<EventLine>> {
        let newest = self.seq()?;
        let sql = "SELECT seq, json FROM events WHERE seq > ?1 ORDER BY seq LIMIT ?2";
        let lines =
            self.all(sql, (after, CATCH_UP_PAGE), |row| Ok(EventLine { seq: row.get(0)?, json: row.get(1)? }))?;
        if after == newest || lines.first().is_some_and(|first| first.seq - 1 == after) {
            return Ok(lines);
        }
        Ok(vec![line(newest, &Event::Reset {})?])
    }
}

impl Tx<'_> {
    pub(crate) fn store_events(&self, events: &[Event]) -> Result<Vec<EventLine>> {
        let last = self.seq()?;
        let lines = (last + 1..).zip(events).map(|(seq, event)| line(seq, event)).collect::<Result<Vec<_>>>()?;
        for line in &lines {
            self.execute("INSERT INTO events (seq, json) VALUES (?1, ?2)", (line.seq, &*line.json))?;
            if line.seq % CATCH_UP_PAGE == 0 {
                self.execute("DELETE FROM events WHERE seq <= ?1", [line.seq - EVENTS_KEPT])?;
            }
        }
        Ok(lines)
    }
}

/// Every event after a given one, in order, at the listener's own pace.
pub struct Subscription {
    store: Store,
    live: broadcast::Receiver<Arc<[EventLine]>>,
    last: Seq,
    behind: bool,
}

impl Store {
    pub fn subscribe(&self, after: Seq) -> Subscription {
        Subscription { store: self.clone(), live: self.0.writer.committed.subscribe(), last: after, behind: true }
    }
}

impl Subscription {
    /// Waits for at least one event.
    pub async fn next(&mut self) -> ApiResult<Vec<EventLine>> {
        loop {
            let last = self.last;
            let lines = if self.behind {
                let lines = self.store.read(move |db| Ok(db.events_after(last)?)).await?;
                self.behind = !lines.is_empty();
                lines
            } else {
                match self.live.recv().await {
                    Ok(lines) => lines.iter().filter(|line| line.seq > last).cloned().collect(),
                    // This holds the store, so the channel cannot close.
                    Err(RecvError::Lagged(_) | RecvError::Closed) => {
                        self.behind = true;
                        continue;
                    }
                }
            };
            if let Some(newest) = lines.last() {
                self.last = newest.seq;
                return Ok(lines);
            }
        }
    }
}
