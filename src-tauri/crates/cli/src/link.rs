//! Reaches the engine, and starts one when none runs.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use coppice_api::wire::{self, HOME_VARIABLE, SOCKET_VARIABLE, TOKEN_VARIABLE};
use coppice_api::{ApiError, ApiResult, Code};
use coppice_client::Connection;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::{Instant, sleep};

/// How long an engine may hold the data directory without answering, as it does while it starts or stops.
const HANDOVER_LIMIT: Duration = Duration::from_secs(20);
const HANDOVER_PAUSE: Duration = Duration::from_millis(20);

/// The socket and token that an agent's process is given.
pub fn session_identity() -> Option<(std::ffi::OsString, String)> {
    let socket = std::env::var_os(SOCKET_VARIABLE).filter(|socket| !socket.is_empty())?;
    Some((socket, std::env::var(TOKEN_VARIABLE).unwrap_or_default()))
}

pub async fn running() -> ApiResult<Connection> {
    match session_identity() {
        Some((socket, token)) => Connection::to_socket(socket.as_ref(), &token).await,
        None => Connection::to_running(&wire::home()?).await,
    }
}

pub async fn connect() -> ApiResult<Connection> {
    if session_identity().is_some() {
        return running().await;
    }
    let home = wire::home()?;
    once_running(async || start_engine(&home).await).await
}

/// Tries `nudge` while no engine answers. It gives whether one has just started.
pub async fn once_running(mut nudge: impl AsyncFnMut() -> ApiResult<bool>) -> ApiResult<Connection> {
    let deadline = Instant::now() + HANDOVER_LIMIT;
    loop {
        match running().await {
            Err(_) if Instant::now() < deadline => {}
            outcome => return outcome,
        }
        if !nudge().await? {
            sleep(HANDOVER_PAUSE).await;
        }
    }
}

/// Gives `false` when another engine holds the data directory.
async fn start_engine(home: &Path) -> ApiResult<bool> {
    let failed = |cause: String| {
        ApiError::new(Code::EngineUnavailable, format!("The engine did not start: {cause}"))
            .next_step("Run `coppice serve` to see why.")
    };
    let start = async {
        let mut command = tokio::process::Command::new(std::env::current_exe()?);
        command.args(["serve", "--background", "--json"]).env(HOME_VARIABLE, home);
        let mut engine = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let ready = BufReader::new(engine.stdout.take().expect("it is piped")).lines().next_line().await?;
        if ready.is_some() { Ok(None) } else { engine.wait_with_output().await.map(Some) }
    };
    match start.await.map_err(|cause| failed(cause.to_string()))? {
        None => Ok(true),
        Some(output) if output.status.success() => Ok(false),
        Some(output) => {
            Err(serde_json::from_slice(&output.stderr).unwrap_or_else(|_| failed(output.status.to_string())))
        }
    }
}
