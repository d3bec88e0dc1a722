use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use coppice_api::engine::{WindowShow, WindowShown};
use coppice_api::tabs::TabsOpen;
use coppice_api::{ApiError, ApiResult, Code};

use crate::names::Among;
use crate::output::Format;
use crate::{Cli, link};

const DESKTOP: &str = "coppice-desktop";

fn not_opened(cause: impl std::fmt::Display, next_step: &str) -> ApiError {
    ApiError::new(Code::InvalidState, format!("The window cannot open: {cause}.")).next_step(next_step)
}

fn launch_desktop() -> ApiResult<Child> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Err(not_opened("there is no display", "Follow a session here with `coppice log --follow`."));
    }
    let beside = std::env::current_exe().ok().map(|own| own.with_file_name(DESKTOP)).filter(|path| path.is_file());
    let mut desktop = Command::new(beside.unwrap_or_else(|| DESKTOP.into()));
    // So that its engine keeps this shell's variables from other projects.
    desktop.arg("--from-command");
    desktop.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    desktop.spawn().map_err(|cause| not_opened(cause, "Install coppice-desktop beside coppice, or on PATH."))
}

/// It starts no engine of its own: the desktop app hosts one, which then stops when the user quits the app.
pub async fn open(session: Option<&str>, format: Format) -> ApiResult<()> {
    let (engine, launched) = match link::running().await {
        Ok(engine) => (engine, false),
        Err(_) => {
            let mut desktop = launch_desktop()?;
            let still_starting = async || match desktop.try_wait() {
                Ok(Some(status)) if !status.success() => Err(not_opened(status, "Run coppice-desktop to see why.")),
                _ => Ok(false),
            };
            (link::once_running(still_starting).await?, true)
        }
    };
    let cli = Cli { engine, format };
    if let Some(name) = session {
        cli.engine.call(TabsOpen { session_key: cli.session(name, Among::Live).await?.key }).await?;
    }
    if !launched && !cli.engine.call(WindowShow {}).await?.shown {
        launch_desktop()?;
    }
    format.show(&WindowShown { shown: true }, |_| "Opening the window.".to_owned());
    Ok(())
}
