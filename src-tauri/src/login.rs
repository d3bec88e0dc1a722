//! Starting in the tray when the user logs in.

use auto_launch::{AutoLaunch, AutoLaunchBuilder};
use coppice_api::{ApiError, ApiResult};

fn entry() -> ApiResult<AutoLaunch> {
    let program = std::env::current_exe().map_err(ApiError::runtime)?.to_string_lossy().into_owned();
    AutoLaunchBuilder::new()
        .set_app_name("Coppice")
        .set_app_path(&program)
        .set_args(&["--background"])
        .build()
        .map_err(ApiError::runtime)
}

/// Gives whether it is on, after any change.
pub fn start_at_login(on: Option<bool>) -> ApiResult<bool> {
    let entry = entry()?;
    let changed = on.map_or(Ok(()), |on| if on { entry.enable() } else { entry.disable() });
    changed.and_then(|()| entry.is_enabled()).map_err(|cause| {
        ApiError::runtime(format!("The login item cannot be changed: {cause}"))
            .next_step("Add `coppice-desktop --background` in your desktop's own settings.")
    })
}
