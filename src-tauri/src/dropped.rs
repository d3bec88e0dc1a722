//! Files dropped on a window. WebKitGTK keeps them from the page, so an image is read here, any other is named,
//! and each is sent as `dropped`.

use std::io;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tauri::{Emitter, Runtime, Window};

const LARGEST_MIB: u64 = 20;
const IMAGES: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];

/// One event for each file, so that a large drop is never in memory at once.
pub fn hand_over<R: Runtime>(window: Window<R>, paths: Vec<PathBuf>) {
    tauri::async_runtime::spawn_blocking(move || {
        if let Err(cause) =
            paths.iter().try_for_each(|path| window.emit_to(window.label(), "dropped", [describe(path)]))
        {
            tracing::warn!(%cause, "cannot hand a dropped file to the page");
        }
    });
}

fn describe(path: &Path) -> Value {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if !IMAGES.iter().any(|image| extension == *image) {
        return json!({ "name": name, "path": path.to_string_lossy() });
    }
    match read(path) {
        Ok(bytes) => json!({ "name": name, "data": BASE64_STANDARD.encode(bytes) }),
        Err(cause) => json!({ "name": name, "problem": cause.to_string() }),
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    match path.metadata()? {
        found if !found.is_file() => Err(io::Error::other("It is not a file. Drop an image instead.")),
        found if found.len() > LARGEST_MIB << 20 => {
            Err(io::Error::other(format!("It is over {LARGEST_MIB} MiB. Attach a smaller copy.")))
        }
        _ => std::fs::read(path),
    }
}
