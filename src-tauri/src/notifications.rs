//! Desktop notifications. A click on one opens the window, on its session if it has one.

use coppice_api::SessionKey;
use tauri::{AppHandle, Runtime};
use tauri_plugin_notification::NotificationExt;

use crate::overview::one_line;
use crate::{platform, windows};

const SESSION_KEY: &str = "sessionKey";

pub async fn show<R: Runtime>(app: AppHandle<R>, session_key: Option<SessionKey>, title: String, message: String) {
    let body = platform::notification_body(&message).await;
    let notification = app.notification().builder().title(one_line(&title)).body(body);
    if let Err(cause) = notification.extra(SESSION_KEY, session_key).show() {
        tracing::warn!(%cause, "cannot show a notification");
    }
}

pub fn open_on_click<R: Runtime>(app: &AppHandle<R>) -> tauri_plugin_notification::Result<()> {
    let handle = app.clone();
    app.notification().on_action(move |action| {
        let key = action.notification().and_then(|clicked| clicked.extra().get(SESSION_KEY)?.as_str());
        let (app, key) = (handle.clone(), key.map(|key| SessionKey(key.to_owned())));
        windows::spawn(async move {
            match key {
                Some(key) => windows::show_session(&app, key).await,
                None => windows::show_main(&app),
            }
        });
    })
}
