//! The lines on the local socket, and the files by which a client finds it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{ApiError, Code, Seq};

pub const MAX_LINE_BYTES: usize = 64 << 20;
pub const CONTRACT_VERSION: u64 = 1;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub const HOME_VARIABLE: &str = "COPPICE_HOME";
pub const SOCKET_VARIABLE: &str = "COPPICE_SOCKET";
pub const TOKEN_VARIABLE: &str = "COPPICE_TOKEN";
/// The handle of the terminal that a program runs in.
pub const TERMINAL_VARIABLE: &str = "COPPICE_TERMINAL";

#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    #[serde(default)]
    pub id: Value,
    pub auth_token: Option<String>,
    pub method: String,
    pub params: Option<Box<RawValue>>,
    pub orchestration_contract_version: Option<Value>,
    pub orchestration_request_id: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub id: Value,
    pub ok: bool,
    pub result: Option<Box<RawValue>>,
    pub error: Option<ApiError>,
}

/// An event as it travels: serialised once, however many listen.
#[derive(Clone, Debug)]
pub struct EventLine {
    pub seq: Seq,
    /// `{"seq":…,"event":…,"data":…}`, with no line break.
    pub json: std::sync::Arc<str>,
}

/// The content of `engine.json`.
#[derive(Clone, Serialize, Deserialize)]
pub struct EngineInfo {
    pub pid: u32,
    pub socket: PathBuf,
    pub token: String,
}

impl EngineInfo {
    pub fn path(home: &Path) -> PathBuf {
        home.join("engine.json")
    }
}

/// The data directory: `$COPPICE_HOME`, or `~/.coppice`.
pub fn home() -> Result<PathBuf, ApiError> {
    let chosen = std::env::var_os(HOME_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
    let home = chosen.or_else(|| Some(std::env::home_dir()?.join(".coppice"))).ok_or_else(|| {
        ApiError::new(Code::InvalidConfig, "There is no home directory to keep Coppice's data in.")
            .next_step("Set COPPICE_HOME to a folder.")
    })?;
    std::path::absolute(home).map_err(ApiError::runtime)
}

pub fn line_too_long() -> ApiError {
    ApiError::new(Code::LimitExceeded, format!("A request may be at most {} MiB.", MAX_LINE_BYTES >> 20))
        .next_step("Put large input in a file, and name the file in the message.")
}
