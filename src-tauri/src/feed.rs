//! A subscription that outlives any one engine. Where one engine gives way to the next, it holds `events.reset`.

use coppice_api::wire::EventLine;
use coppice_api::{ApiResult, Seq};
use coppice_client::Events;
use tokio::sync::mpsc;

use crate::link::{Link, State};

const RESET: &str = r#"{"event":"events.reset","data":{},"seq":0}"#;
const BATCH_EVENTS: usize = 256;

pub struct Feed(mpsc::Receiver<EventLine>);

impl Feed {
    /// Fails when there is no engine.
    pub async fn open(link: &Link, after: Option<Seq>) -> ApiResult<Self> {
        let events = link.reached().await?.new_connection().await?.subscribe(after).await?;
        Ok(Self::start(link.clone(), Some(events)))
    }

    /// Begins with a reset as soon as there is an engine.
    pub fn from_next_engine(link: &Link) -> Self {
        Self::start(link.clone(), None)
    }

    /// Waits for an event, and takes those behind it too.
    pub async fn next_batch(&mut self) -> Option<Vec<EventLine>> {
        let mut batch = Vec::new();
        (self.0.recv_many(&mut batch, BATCH_EVENTS).await > 0).then_some(batch)
    }

    fn start(link: Link, events: Option<Events>) -> Self {
        let (sender, receiver) = mpsc::channel(BATCH_EVENTS);
        tauri::async_runtime::spawn(async move {
            tokio::select! {
                _ = relay(&link, events, &sender) => {}
                () = sender.closed() => {}
            }
        });
        Self(receiver)
    }
}

async fn relay(link: &Link, mut events: Option<Events>, sender: &mpsc::Sender<EventLine>) -> Option<()> {
    loop {
        if let Some(events) = &mut events {
            while let Some(event) = events.next().await {
                sender.send(event).await.ok()?;
            }
        }
        // Subscribing comes before the reset, so that nothing falls between the listener's snapshot and the events.
        events = Some(subscribe_when_possible(link).await?);
        sender.send(EventLine { seq: 0, json: RESET.into() }).await.ok()?;
    }
}

async fn subscribe_when_possible(link: &Link) -> Option<Events> {
    let mut states = link.watch();
    loop {
        let state = states.borrow_and_update().clone();
        if let State::Reached(reached) = state
            && let Ok(connection) = reached.new_connection().await
            && let Ok(events) = connection.subscribe(None).await
        {
            return Some(events);
        }
        states.changed().await.ok()?;
    }
}
