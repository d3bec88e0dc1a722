use tauri::tray::TrayIconBuilder;
use tauri::{Runtime, WebviewWindow};

pub fn choose_painter() {}

pub fn open_display() -> bool {
    true
}

pub fn stop_requested() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending().await
        }
    })
}

pub async fn has_tray() -> bool {
    true
}

pub fn name_tray<R: Runtime>(tray: TrayIconBuilder<R>) -> TrayIconBuilder<R> {
    tray
}

pub async fn notification_body(text: &str) -> String {
    text.to_owned()
}

pub fn reload_after_crash<R: Runtime>(_: &WebviewWindow<R>) -> tauri::Result<()> {
    Ok(())
}
