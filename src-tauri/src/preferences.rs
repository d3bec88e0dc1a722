//! The shell's part of `preferences.json`. A file or a value that cannot be read counts as absent.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager, Runtime, Theme, WebviewWindow};
use tauri_plugin_store::StoreExt;

const FILE: &str = "preferences.json";
const SIZE_KEY: &str = "windowSize";

/// In logical pixels. A maximised window keeps the size that it will go back to.
#[derive(Serialize, Deserialize)]
pub struct WindowSize {
    pub width: u16,
    pub height: u16,
    pub maximized: bool,
}

fn read<T: DeserializeOwned, R: Runtime>(app: &AppHandle<R>, key: &str) -> Option<T> {
    serde_json::from_value(app.store(FILE).ok()?.get(key)?).ok()
}

/// The theme that the user chose in the page, or `None` to follow the system.
pub fn theme<R: Runtime>(app: &AppHandle<R>) -> Option<Theme> {
    match read::<String, R>(app, "theme")?.as_str() {
        "light" => Some(Theme::Light),
        "dark" => Some(Theme::Dark),
        _ => None,
    }
}

pub fn window_size<R: Runtime>(app: &AppHandle<R>) -> WindowSize {
    read(app, SIZE_KEY).unwrap_or(WindowSize { width: 1200, height: 800, maximized: false })
}

pub fn save_window_size<R: Runtime>(window: &WebviewWindow<R>) -> Result<(), tauri_plugin_store::Error> {
    let size = if window.is_maximized()? {
        WindowSize { maximized: true, ..window_size(window.app_handle()) }
    } else {
        let size = window.inner_size()?.to_logical(window.scale_factor()?);
        WindowSize { width: size.width, height: size.height, maximized: false }
    };
    let store = window.store(FILE)?;
    store.set(SIZE_KEY, serde_json::to_value(size)?);
    store.save()
}
