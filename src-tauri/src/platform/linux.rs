use std::path::Path;
use std::time::Duration;

use tauri::tray::TrayIconBuilder;
use tauri::{Runtime, WebviewWindow};
use tokio::signal::unix::{SignalKind, signal};
use webkit2gtk::WebViewExt;
use zbus::Proxy;

/// A desktop service that has hung counts as absent.
const BUS_LIMIT: Duration = Duration::from_secs(2);

/// With no graphics card, WebKit paints through an emulated one, and the first frame takes three times as long.
/// Call it before any thread starts.
pub fn choose_painter() {
    const ON_CPU: &str = "WEBKIT_SKIA_ENABLE_CPU_RENDERING";
    let has_card = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"].iter().any(|device| Path::new(device).exists());
    if !has_card && std::env::var_os(ON_CPU).is_none() {
        // SAFETY: there is no other thread yet to read the environment.
        #[expect(unsafe_code, reason = "WebKit has no other setting for this")]
        unsafe {
            std::env::set_var(ON_CPU, "1")
        };
    }
}

/// Tauri panics where this fails.
pub fn open_display() -> bool {
    gtk::init().is_ok()
}

/// Listens from the moment it is called, not from when it is awaited.
pub fn stop_requested() -> std::io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

async fn service(name: &'static str, path: &'static str) -> zbus::Result<Proxy<'static>> {
    let bus = zbus::connection::Builder::session().method_timeout(BUS_LIMIT).build().await?;
    Proxy::new(&bus, name, path, name).await
}

pub async fn has_tray() -> bool {
    let Ok(watcher) = service("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher").await else { return false };
    watcher.get_property("IsStatusNotifierHostRegistered").await.unwrap_or(false)
}

/// Here the title names the icon in the tray's settings and tooltip. On macOS it would be drawn beside it.
pub fn name_tray<R: Runtime>(tray: TrayIconBuilder<R>) -> TrayIconBuilder<R> {
    tray.title("Coppice")
}

/// Most notification servers read the body as markup, and the others would show the escapes.
pub async fn notification_body(text: &str) -> String {
    let capabilities = async {
        let server = service("org.freedesktop.Notifications", "/org/freedesktop/Notifications").await?;
        server.call::<_, _, Vec<String>>("GetCapabilities", &()).await
    };
    match capabilities.await {
        Ok(capabilities) if !capabilities.iter().any(|name| name == "body-markup") => text.to_owned(),
        _ => gtk::glib::markup_escape_text(text).into(),
    }
}

/// The page lives in a process of its own. When that dies, WebKit leaves the window blank.
pub fn reload_after_crash<R: Runtime>(window: &WebviewWindow<R>) -> tauri::Result<()> {
    window.with_webview(|webview| {
        webview.inner().connect_web_process_terminated(|view, reason| {
            tracing::error!(?reason, "the page's process ended");
            // The pause keeps a page that always crashes from taking a core.
            let view = view.clone();
            gtk::glib::timeout_add_local_once(Duration::from_secs(1), move || view.reload());
        });
    })
}
