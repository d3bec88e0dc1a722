//! What the shell keeps for the page in each open window: its subscription, and whether it has saved its drafts.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use coppice_api::ApiResult;
use tauri::ipc::{Channel, InvokeResponseBody};
use tauri::{Emitter, Runtime, WebviewWindow};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::feed::Feed;

/// After each batch the page gets one frame to itself, and what arrives meanwhile joins the next batch.
const BATCH_PAUSE: Duration = Duration::from_millis(16);
/// A page that has hung must not keep its window open.
const FLUSH_LIMIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Pages(Mutex<HashMap<String, Page>>);

#[derive(Default)]
struct Page {
    subscription: Option<DropGuard>,
    ready: bool,
    flushed: watch::Sender<()>,
}

impl Pages {
    fn with<T>(&self, label: &str, change: impl FnOnce(&mut Page) -> T) -> T {
        change(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(label.to_owned()).or_default())
    }

    pub async fn subscribe(
        &self,
        label: &str,
        feed: impl Future<Output = ApiResult<Feed>>,
        channel: Channel,
    ) -> ApiResult<()> {
        // The place is taken before the feed opens, so that of two subscriptions under way the later one stays.
        let ended = CancellationToken::new();
        self.with(label, |page| page.subscription = Some(ended.clone().drop_guard()));
        tauri::async_runtime::spawn(ended.run_until_cancelled_owned(forward(feed.await?, channel)));
        Ok(())
    }

    pub fn mark_ready(&self, label: &str) {
        self.with(label, |page| page.ready = true);
    }

    pub fn mark_flushed(&self, label: &str) {
        self.with(label, |page| page.flushed.send_replace(()));
    }

    pub fn forget(&self, label: &str) {
        self.with(label, std::mem::take);
    }

    /// Asks the page to store what has been typed, and waits until it has.
    pub async fn flush<R: Runtime>(&self, window: &WebviewWindow<R>) {
        let label = window.label();
        if let Some(mut flushed) = self.with(label, |page| page.ready.then(|| page.flushed.subscribe()))
            && window.emit_to(label, "flush", ()).is_ok()
            && tokio::time::timeout(FLUSH_LIMIT, flushed.changed()).await.is_err()
        {
            tracing::warn!(window = label, "the page did not confirm that its drafts are stored");
        }
    }
}

async fn forward(mut feed: Feed, channel: Channel) {
    while let Some(batch) = feed.next_batch().await {
        let events: Vec<&str> = batch.iter().map(|event| &*event.json).collect();
        if channel.send(InvokeResponseBody::Json(format!("[{}]", events.join(",")))).is_err() {
            return;
        }
        tokio::time::sleep(BATCH_PAUSE).await;
    }
}
