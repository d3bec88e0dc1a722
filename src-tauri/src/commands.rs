//! What the page can ask of the shell.

use std::path::PathBuf;

use coppice_api::{ApiError, ApiResult, Code, Seq};
use serde_json::Value;
use tauri::ipc::{Channel, Invoke, InvokeResponseBody, Response};
use tauri::{AppHandle, Runtime, State, Theme, Url, WebviewWindow};
use tauri_plugin_dialog::DialogExt;

use crate::feed::Feed;
use crate::link::Link;
use crate::pages::Pages;

pub fn handler<R: Runtime>() -> impl Fn(Invoke<R>) -> bool + Send + Sync + 'static {
    tauri::generate_handler![
        call,
        subscribe,
        pick_folder,
        save_text,
        open_url,
        set_zoom,
        set_theme,
        start_at_login,
        window_ready,
        flushed,
        close_window,
        quit
    ]
}

/// Any method of the API. Its result reaches the page as the engine wrote it, without being parsed on the way.
#[tauri::command]
async fn call(link: State<'_, Link>, method: String, params: Option<Value>) -> ApiResult<Response> {
    let params = params.unwrap_or_else(|| Value::Object(Default::default()));
    let params = serde_json::value::to_raw_value(&params).map_err(ApiError::runtime)?;
    let result = link.connection().await?.call_raw(&method, params).await?;
    Ok(Response::new(InvokeResponseBody::Json(Box::<str>::from(result).into())))
}

/// Sends arrays of events to `channel` until the window closes or subscribes again.
#[tauri::command]
async fn subscribe<R: Runtime>(
    window: WebviewWindow<R>,
    link: State<'_, Link>,
    pages: State<'_, Pages>,
    after: Option<Seq>,
    channel: Channel,
) -> ApiResult<()> {
    pages.subscribe(window.label(), Feed::open(&link, after), channel).await
}

#[tauri::command]
async fn pick_folder<R: Runtime>(window: WebviewWindow<R>) -> Option<PathBuf> {
    let (chosen, choice) = tokio::sync::oneshot::channel();
    // With no folder to start in, GTK opens on "Recent", where a typed path cannot be chosen.
    let start = std::env::home_dir().unwrap_or_default();
    let dialog = window.dialog().file().set_parent(&window).set_title("Choose a folder").set_directory(start);
    dialog.pick_folder(|folder| drop(chosen.send(folder)));
    choice.await.ok()??.into_path().ok()
}

/// Asks where to, and gives that place.
#[tauri::command]
async fn save_text<R: Runtime>(window: WebviewWindow<R>, name: String, text: String) -> ApiResult<Option<PathBuf>> {
    let (chosen, choice) = tokio::sync::oneshot::channel();
    let dialog = window
        .dialog()
        .file()
        .set_parent(&window)
        .set_title("Choose a file")
        .set_directory(std::env::home_dir().unwrap_or_default());
    dialog.set_file_name(name.replace(['/', '\\'], "-")).save_file(|file| drop(chosen.send(file)));
    let Some(path) = choice.await.ok().flatten().and_then(|file| file.into_path().ok()) else { return Ok(None) };
    let written = tokio::fs::write(&path, text).await.map_err(|cause| {
        ApiError::new(Code::InvalidParams, format!("{} cannot be written: {cause}", path.display()))
            .next_step("Choose another place.")
    });
    written.map(|()| Some(path))
}

#[tauri::command]
fn set_zoom<R: Runtime>(window: WebviewWindow<R>, factor: f64) -> ApiResult<()> {
    window.set_zoom(factor).map_err(ApiError::runtime)
}

/// For the menu bar and the system's dialogs. With none, they follow the system.
#[tauri::command]
fn set_theme<R: Runtime>(window: WebviewWindow<R>, theme: Option<Theme>) -> ApiResult<()> {
    window.set_theme(theme).map_err(ApiError::runtime)
}

#[tauri::command]
async fn start_at_login(on: Option<bool>) -> ApiResult<bool> {
    crate::login::start_at_login(on)
}

/// Links come from agents and repositories, so a scheme that could run a program or open a file is refused.
#[tauri::command]
async fn open_url(url: String) -> ApiResult<()> {
    let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
    let url = url.ok_or_else(|| {
        ApiError::new(Code::InvalidParams, "Coppice opens only http, https and mailto links.")
            .next_step("If you trust this link, copy it and open it yourself.")
    })?;
    tauri_plugin_opener::open_url(url, None::<&str>).map_err(|cause| {
        ApiError::runtime(format!("Cannot open the link: {cause}")).next_step("Copy it into your browser.")
    })
}

/// The page has drawn its first usable frame, and from now on answers `flush`.
#[tauri::command]
fn window_ready<R: Runtime>(window: WebviewWindow<R>, pages: State<'_, Pages>) {
    tracing::info!(window = window.label(), "the window is ready");
    pages.mark_ready(window.label());
}

#[tauri::command]
fn flushed<R: Runtime>(window: WebviewWindow<R>, pages: State<'_, Pages>) {
    pages.mark_flushed(window.label());
}

#[tauri::command]
fn close_window<R: Runtime>(window: WebviewWindow<R>) {
    tauri::async_runtime::spawn(crate::windows::close(window));
}

#[tauri::command]
fn quit<R: Runtime>(app: AppHandle<R>) {
    tauri::async_runtime::spawn(crate::quit::after_asking(app));
}
