//! The main window's menu bar. An item runs the page's command of the same name.

use tauri::menu::{Menu, MenuEvent, MenuItem, PredefinedMenuItem, Submenu};
use tauri::{AppHandle, Emitter, Runtime, Window};

const PREFIX: &str = "command:";
const DIVIDER: &str = "";

/// The page binds the keys itself, since a menu's would take them from a terminal.
const MENUS: [(&str, &[&str]); 4] = [
    ("File", &["New session", "Close tab", "Reopen tab", DIVIDER, "Settings", DIVIDER, "Quit"]),
    ("View", &["Search and commands", "Inbox", "Archive", "Usage", DIVIDER, "Zoom in", "Zoom out", "Actual size"]),
    (
        "Session",
        &[
            "Changes",
            "Terminal",
            "Find in this chat",
            DIVIDER,
            "Rewind…",
            "Fork",
            "Merge…",
            DIVIDER,
            "Export as Markdown…",
        ],
    ),
    ("Help", &["Keyboard shortcuts"]),
];

pub fn bar<R: Runtime>(app: &AppHandle<R>) -> tauri::Result<Menu<R>> {
    let bar = Menu::new(app)?;
    for (title, commands) in MENUS {
        let menu = Submenu::new(app, title, true)?;
        for command in commands {
            match *command {
                DIVIDER => menu.append(&PredefinedMenuItem::separator(app)?)?,
                command => {
                    menu.append(&MenuItem::with_id(app, format!("{PREFIX}{command}"), command, true, None::<&str>)?)?
                }
            }
        }
        bar.append(&menu)?;
    }
    Ok(bar)
}

pub fn on_event<R: Runtime>(window: &Window<R>, event: MenuEvent) {
    if let Some(command) = event.id().0.strip_prefix(PREFIX)
        && let Err(cause) = window.emit_to(window.label(), "command", command)
    {
        tracing::warn!(%cause, "cannot hand a command to the page");
    }
}
