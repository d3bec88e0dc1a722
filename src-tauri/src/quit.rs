//! Quitting: say what would stop, store the drafts, stop the engine.

use coppice_api::terminals::TerminalsList;
use tauri::{AppHandle, Manager, Runtime};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};
use tokio::sync::Mutex;

use crate::link::Link;
use crate::overview::{Overview, one_line};
use crate::windows;

const TITLES_LISTED: usize = 8;

/// Held while the question is on screen, so that it is asked once however often Quit is chosen.
#[derive(Default)]
pub struct Quitting(Mutex<()>);

pub async fn after_asking<R: Runtime>(app: AppHandle<R>) {
    let quitting = app.state::<Quitting>();
    let Ok(_asking) = quitting.0.try_lock() else { return };
    let stopping = what_would_stop(&app.state::<Link>()).await;
    if stopping.is_empty() || confirm(&app, &stopping).await {
        now(&app).await;
    }
}

pub async fn now<R: Runtime>(app: &AppHandle<R>) {
    for window in app.webview_windows().values() {
        windows::save(window).await;
    }
    app.state::<Link>().close().await;
    app.exit(0);
}

/// An engine in another process goes on without the app, and so does its work.
async fn what_would_stop(link: &Link) -> Vec<String> {
    if !link.hosts_engine() {
        return Vec::new();
    }
    let (overview, _) = Overview::read(link).await.unwrap_or_default();
    let terminals = link.call(TerminalsList {}).await.into_iter().flat_map(|list| list.terminals);
    let busy = terminals.filter(|terminal| terminal.busy && terminal.exit_code.is_none());
    let titles = overview.running().into_iter();
    titles.chain(busy.map(|terminal| format!("Terminal: {}", terminal.title))).collect()
}

async fn confirm<R: Runtime>(app: &AppHandle<R>, stopping: &[String]) -> bool {
    let mut lines = vec!["Quitting interrupts what is still running:\n".to_owned()];
    lines.extend(stopping.iter().take(TITLES_LISTED).map(|title| format!("• {}", one_line(title))));
    if stopping.len() > TITLES_LISTED {
        lines.push(format!("and {} more", stopping.len() - TITLES_LISTED));
    }
    lines.push("\nConversations and files are kept, and you can continue after the next launch.".to_owned());

    let (answered, answer) = tokio::sync::oneshot::channel();
    app.dialog()
        .message(lines.join("\n"))
        .title("Quit Coppice?")
        .kind(MessageDialogKind::Warning)
        .buttons(MessageDialogButtons::OkCancelCustom("Quit".into(), "Keep running".into()))
        .show(|confirmed| answered.send(confirmed).unwrap_or_default());
    answer.await.unwrap_or(false)
}
