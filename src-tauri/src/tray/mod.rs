//! The tray icon, redrawn when the overview changes what it says.

mod menu;

use menu::{Action, Content, Entry};
use tauri::image::Image;
use tauri::menu::{IsMenuItem, Menu, MenuItem, PredefinedMenuItem, Submenu};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Runtime, include_image};
use tokio::sync::watch;

use crate::overview::Overview;
use crate::{platform, quit, windows};

const ID: &str = "coppice";
const ICON: Image<'_> = include_image!("src-tauri/icons/128x128.png");
const ATTENTION_ICON: Image<'_> = include_image!("src-tauri/icons/attention.png");

pub fn create<R: Runtime>(app: &AppHandle<R>, overview: watch::Receiver<Overview>) -> tauri::Result<()> {
    let builder = TrayIconBuilder::with_id(ID)
        .icon(ICON)
        .on_menu_event(|app, event| {
            if let Ok(action) = serde_json::from_str(event.id().as_ref()) {
                perform(app.clone(), action);
            }
        })
        .on_tray_icon_event(|tray, event| {
            if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, .. } = event {
                perform(tray.app_handle().clone(), Action::ShowWindow);
            }
        });
    tauri::async_runtime::spawn(keep_current(platform::name_tray(builder).build(app)?, overview));
    Ok(())
}

/// An icon can be made without anything showing it.
pub async fn is_visible<R: Runtime>(app: &AppHandle<R>) -> bool {
    app.tray_by_id(ID).is_some() && platform::has_tray().await
}

fn perform<R: Runtime>(app: AppHandle<R>, action: Action) {
    windows::spawn(async move {
        match action {
            Action::ShowWindow => windows::show_main(&app)?,
            Action::ShowSession(key) => windows::show_session(&app, key).await?,
            Action::Prompt(project) => windows::show_prompt(&app, &project).await?,
            Action::Quit => quit::after_asking(app).await,
        }
        Ok(())
    });
}

async fn keep_current<R: Runtime>(tray: TrayIcon<R>, mut overview: watch::Receiver<Overview>) {
    let mut shown = None;
    loop {
        let content = Content::of(&overview.borrow_and_update());
        if shown.as_ref() != Some(&content) {
            // Drawing waits for the main thread, which must not hold up the engine's tasks.
            match tokio::task::block_in_place(|| draw(&tray, &content)) {
                Ok(()) => shown = Some(content),
                Err(cause) => tracing::warn!(%cause, "cannot update the tray"),
            }
        }
        if overview.changed().await.is_err() {
            return;
        }
    }
}

fn draw<R: Runtime>(tray: &TrayIcon<R>, content: &Content) -> tauri::Result<()> {
    let menu = Menu::new(tray.app_handle())?;
    for entry in &content.entries {
        menu.append(&*item(tray.app_handle(), entry)?)?;
    }
    tray.set_icon(Some(if content.needs_user { ATTENTION_ICON } else { ICON }))?;
    tray.set_tooltip(Some(&content.tooltip))?;
    tray.set_menu(Some(menu))
}

fn item<R: Runtime>(app: &AppHandle<R>, entry: &Entry) -> tauri::Result<Box<dyn IsMenuItem<R>>> {
    Ok(match entry {
        Entry::Item(label, action) => {
            // A single `&` would mark the next letter as a shortcut, and vanish.
            let label = label.replace('&', "&&");
            Box::new(MenuItem::with_id(app, serde_json::to_string(action)?, label, true, None::<&str>)?)
        }
        Entry::Heading(label) => Box::new(MenuItem::new(app, label, false, None::<&str>)?),
        Entry::Submenu(label, entries) => {
            let submenu = Submenu::new(app, label, true)?;
            for entry in entries {
                submenu.append(&*item(app, entry)?)?;
            }
            Box::new(submenu)
        }
        Entry::Separator => Box::new(PredefinedMenuItem::separator(app)?),
    })
}
