//! One desktop app for each data directory. A later launch raises the first, the same way as `coppice open`.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use coppice_api::engine::WindowShow;
use coppice_api::{ApiError, ApiResult, Code};
use coppice_client::Connection;

/// The first app may still be starting, or already quitting.
const WAIT_LIMIT: Duration = Duration::from_secs(15);
const WAIT_PAUSE: Duration = Duration::from_millis(25);

pub enum Instance {
    /// Holds the lock. A data directory that cannot be locked cannot hold an engine either, and the window says why.
    First(Option<File>),
    Later,
}

pub async fn claim(home: &Path, raise_first: bool) -> ApiResult<Instance> {
    let Ok(lock) = File::create(home.join("desktop.lock")) else { return Ok(Instance::First(None)) };
    let settled = async {
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            if !raise_first || raise(home).await.unwrap_or(false) {
                return Instance::Later;
            }
            tokio::time::sleep(WAIT_PAUSE).await;
        }
        Instance::First(Some(lock))
    };
    tokio::time::timeout(WAIT_LIMIT, settled).await.map_err(|_| {
        let message = format!("Coppice is already open for {}, and does not answer.", home.display());
        ApiError::new(Code::EngineUnavailable, message).next_step("Quit it, then launch it again.")
    })
}

async fn raise(home: &Path) -> ApiResult<bool> {
    Ok(Connection::to_running(home).await?.call(WindowShow {}).await?.shown)
}
