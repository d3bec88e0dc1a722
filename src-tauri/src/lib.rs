//! The Tauri shell: windows, tray and notifications around an engine. It holds no product logic.
#![cfg(feature = "desktop")]

mod commands;
mod dropped;
mod feed;
mod follow;
mod instance;
mod launch;
mod link;
mod login;
mod menus;
mod notifications;
mod overview;
mod page;
mod pages;
mod platform;
mod preferences;
mod quit;
mod tray;
mod windows;

use std::path::Path;

pub use launch::main;
pub use link::Link;
use tauri::utils::config::AppDirectoriesOverride;
use tauri::{App, Builder, Runtime};

/// The app with its commands, on any runtime. Windows and the tray come once it runs.
pub fn build<R: Runtime>(builder: Builder<R>, home: &Path, link: Link) -> tauri::Result<App<R>> {
    let mut context = page::context();
    // Preferences and the webview's storage belong to the data directory, so that two of them share nothing.
    context.config_mut().app.app_directories_override = Some(AppDirectoriesOverride::Root(home.join("window")));
    builder
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_store::Builder::new().build())
        .manage(link)
        .manage(pages::Pages::default())
        .manage(quit::Quitting::default())
        .invoke_handler(commands::handler())
        .on_window_event(windows::on_event)
        .build(context)
}
