//! Opening and closing the main window and the tray's prompt window.

use std::path::{Path, PathBuf};

use coppice_api::SessionKey;
use coppice_api::tabs::TabsOpen;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use tauri::webview::NewWindowResponse;
use tauri::window::Color;
use tauri::{
    AppHandle, DragDropEvent, Manager, Runtime, Theme, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Window,
    WindowEvent,
};

use crate::link::Link;
use crate::pages::Pages;
use crate::{dropped, menus, page, platform, preferences, quit};

const MAIN: &str = "main";
const PROMPT: &str = "prompt";
const MIN_WIDTH: u16 = 900;
const MIN_HEIGHT: u16 = 600;

/// The page's own background, which fills the window until the page has drawn.
fn background(theme: Theme) -> Color {
    if theme == Theme::Dark { Color(0x16, 0x17, 0x18, 0xff) } else { Color(0xff, 0xff, 0xff, 0xff) }
}

/// Opens the main window, or raises it.
pub fn show_main<R: Runtime>(app: &AppHandle<R>) -> tauri::Result<()> {
    if let Some(window) = app.get_webview_window(MAIN) {
        return raise(&window);
    }
    let size = preferences::window_size(app);
    let builder = WebviewWindowBuilder::new(app, MAIN, WebviewUrl::default())
        .title("Coppice")
        .menu(menus::bar(app)?)
        .on_menu_event(menus::on_event)
        .min_inner_size(MIN_WIDTH.into(), MIN_HEIGHT.into())
        .inner_size(size.width.max(MIN_WIDTH).into(), size.height.max(MIN_HEIGHT).into())
        .maximized(size.maximized);
    open(app, builder)
}

/// Opens the small window that starts a session in `project`. One that is open already turns to that project.
pub async fn show_prompt<R: Runtime>(app: &AppHandle<R>, project: &Path) -> tauri::Result<()> {
    let root = percent_encode(project.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let query = format!("project={root}");
    if let Some(window) = app.get_webview_window(PROMPT) {
        let mut url = window.url()?;
        url.set_query(Some(&query));
        app.state::<Pages>().flush(&window).await;
        window.navigate(url)?;
        return raise(&window);
    }
    let url = WebviewUrl::App(PathBuf::from(format!("index.html?{query}")));
    let builder = WebviewWindowBuilder::new(app, PROMPT, url).title("New session");
    open(app, builder.inner_size(640.0, 280.0).min_inner_size(480.0, 220.0))
}

/// Selects the session's tab first, so that a window that opens draws it at once.
pub async fn show_session<R: Runtime>(app: &AppHandle<R>, session_key: SessionKey) -> tauri::Result<()> {
    if let Err(cause) = app.state::<Link>().call(TabsOpen { session_key }).await {
        tracing::warn!(%cause, "cannot open the session's tab");
    }
    show_main(app)
}

/// Runs one of the above for a click or an event, which has nobody to hand an error to.
pub fn spawn(showing: impl Future<Output = tauri::Result<()>> + Send + 'static) {
    tauri::async_runtime::spawn(async {
        if let Err(cause) = showing.await {
            tracing::error!(%cause, "cannot show the window");
        }
    });
}

fn open<R: Runtime>(app: &AppHandle<R>, builder: WebviewWindowBuilder<'_, R, AppHandle<R>>) -> tauri::Result<()> {
    let theme = preferences::theme(app);
    let window = builder
        .background_color(background(theme.unwrap_or(Theme::Dark)))
        .theme(theme)
        .center()
        .prevent_overflow()
        .on_navigation(page::is_own)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .build()?;
    // Only a window can say which theme the system has.
    window.set_background_color(Some(background(theme.map_or_else(|| window.theme(), Ok)?)))?;
    platform::reload_after_crash(&window)
}

fn raise<R: Runtime>(window: &WebviewWindow<R>) -> tauri::Result<()> {
    window.unminimize()?;
    window.set_focus()
}

pub fn main_is_focused<R: Runtime>(app: &AppHandle<R>) -> bool {
    app.get_webview_window(MAIN).is_some_and(|window| window.is_focused().unwrap_or(false))
}

/// Stores what would go with the window: its drafts and its size.
pub async fn save<R: Runtime>(window: &WebviewWindow<R>) {
    window.state::<Pages>().flush(window).await;
    if window.label() == MAIN
        && let Err(cause) = preferences::save_window_size(window)
    {
        tracing::warn!(%cause, "cannot save the window's size");
    }
}

/// Frees the webview, and sessions go on. With no tray to come back through, closing the last window quits.
pub async fn close<R: Runtime>(window: WebviewWindow<R>) {
    if window.webview_windows().len() == 1 && !crate::tray::is_visible(window.app_handle()).await {
        return quit::after_asking(window.app_handle().clone()).await;
    }
    save(&window).await;
    if let Err(cause) = window.destroy() {
        tracing::warn!(%cause, "cannot close the window");
    }
}

pub fn on_event<R: Runtime>(window: &Window<R>, event: &WindowEvent) {
    match event {
        WindowEvent::CloseRequested { api, .. } => {
            if let Some(window) = window.get_webview_window(window.label()) {
                api.prevent_close();
                tauri::async_runtime::spawn(close(window));
            }
        }
        WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) => dropped::hand_over(window.clone(), paths.clone()),
        WindowEvent::Destroyed => window.state::<Pages>().forget(window.label()),
        _ => {}
    }
}
