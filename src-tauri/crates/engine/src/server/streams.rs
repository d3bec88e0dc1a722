//! What a connection keeps between calls: its subscription, its wait for changes, and whether it has a window.

use std::sync::Arc;

use coppice_api::engine::{EventsSubscribe, Subscribed, WindowAttach, WindowShow, WindowShown};
use coppice_api::{ApiResult, Empty, Event, Handle};
use coppice_store::Subscription;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Call;
use super::connection::Outbox;
use crate::lock;

/// Each ends when the client closes its end.
#[derive(Default)]
pub(super) struct Standing {
    subscription: Option<DropGuard>,
    wait: Option<DropGuard>,
    window: Option<Arc<()>>,
}

impl Call {
    /// Ends the connection's earlier wait, and gives what ends this one.
    pub(crate) fn supersede_wait(&self) -> CancellationToken {
        let superseded = CancellationToken::new();
        lock(&self.standing).wait = Some(superseded.clone().drop_guard());
        superseded
    }
}

impl Handle<EventsSubscribe> for Call {
    async fn handle(&self, params: EventsSubscribe) -> ApiResult<Subscribed> {
        let ended = CancellationToken::new();
        lock(&self.standing).subscription = Some(ended.clone().drop_guard());
        let seq = self.engine.store.read(|db| Ok(db.seq()?)).await?;
        *lock(&self.follow) = Some((self.engine.store.subscribe(params.after.unwrap_or(seq)), ended));
        Ok(Subscribed { seq })
    }
}

pub(super) async fn forward(mut subscription: Subscription, ended: CancellationToken, outbox: Outbox) {
    let forwarding = async {
        loop {
            let lines =
                subscription.next().await.inspect_err(|error| tracing::error!(%error, "events cannot be read")).ok()?;
            for line in lines {
                outbox.send(line.json).await.ok()?;
            }
        }
    };
    let _: Option<Option<()>> = ended.run_until_cancelled(forwarding).await;
}

impl Handle<WindowAttach> for Call {
    async fn handle(&self, _: WindowAttach) -> ApiResult<Empty> {
        lock(&self.standing).window = Some(self.engine.callers.windows.clone());
        Ok(Empty {})
    }
}

impl Handle<WindowShow> for Call {
    async fn handle(&self, _: WindowShow) -> ApiResult<WindowShown> {
        let shown = Arc::strong_count(&self.engine.callers.windows) > 1;
        if shown {
            self.engine.announce(Event::WindowRequested {}).await?;
        }
        Ok(WindowShown { shown })
    }
}
