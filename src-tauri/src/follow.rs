//! The shell's own subscription, which outlives every window.

use coppice_api::engine::WindowAttach;
use coppice_api::orchestration::OrchestrationEvent;
use coppice_api::{ApiResult, Event, Seq};
use tauri::{AppHandle, Manager, Runtime};
use tokio::sync::watch;

use crate::feed::Feed;
use crate::link::Link;
use crate::overview::Overview;
use crate::{notifications, windows};

pub async fn engine<R: Runtime>(app: AppHandle<R>, overview: watch::Sender<Overview>) {
    let link = app.state::<Link>();
    let mut feed = Feed::from_next_engine(&link);
    let mut snapshot_seq = 0;
    while let Some(batch) = feed.next_batch().await {
        for line in batch {
            match serde_json::from_str(&line.json) {
                Ok(Event::Reset {}) => match catch_up(&link, &overview).await {
                    Ok(seq) => snapshot_seq = seq,
                    Err(cause) => tracing::warn!(%cause, "cannot take a snapshot for the tray"),
                },
                Ok(Event::WindowRequested {}) => {
                    let app = app.clone();
                    windows::spawn(async move { windows::show_main(&app) });
                }
                Ok(Event::SessionAttention { session_key, title, message }) => {
                    let selected = overview.borrow().is_selected(&session_key);
                    if !(selected && windows::main_is_focused(&app)) {
                        tauri::async_runtime::spawn(notifications::show(
                            app.clone(),
                            Some(session_key),
                            title,
                            message,
                        ));
                    }
                }
                Ok(Event::Orchestration(ref event))
                    if let OrchestrationEvent::RunAttention { title, message, .. } = &**event =>
                {
                    tauri::async_runtime::spawn(notifications::show(app.clone(), None, title.clone(), message.clone()));
                }
                Ok(event) if line.seq > snapshot_seq => {
                    overview.send_if_modified(|overview| overview.apply(event));
                }
                // Already in the snapshot, or from a newer engine than this app.
                Ok(_) | Err(_) => {}
            }
        }
    }
}

async fn catch_up(link: &Link, overview: &watch::Sender<Overview>) -> ApiResult<Seq> {
    link.call(WindowAttach {}).await?;
    let (current, seq) = Overview::read(link).await?;
    overview.send_replace(current);
    Ok(seq)
}
