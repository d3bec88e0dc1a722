//! The user's `config.toml`. It is read at each use, so an edit needs no restart.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Read};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use coppice_agents::Protocol;
use coppice_api::sessions::PermissionMode;
use coppice_api::teams::Bounds;
use coppice_api::{ApiError, ApiResult, Code};
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use crate::Engine;

pub(crate) const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    #[serde(deserialize_with = "any_case")]
    pub permission_mode: PermissionMode,
    pub idle_seconds: u32,
    pub notifications: bool,
    pub editor: Option<String>,
    /// Absolute, once read through [`Engine::config`].
    pub worktree_dir: PathBuf,
    pub agents: BTreeMap<String, AgentEntry>,
    pub orchestration: WorkerLimits,
    pub loops: LoopSettings,
    pub teams: TeamSettings,
    pub roles: BTreeMap<String, RoleEntry>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TeamSettings {
    max_members: Option<NonZeroU32>,
    max_parallel_members: Option<NonZeroU32>,
    max_messages_per_run: Option<NonZeroU32>,
    #[serde(deserialize_with = "above_zero")]
    max_wall_clock_minutes: f64,
    max_member_turns: Option<NonZeroU32>,
    pub shutdown_grace_seconds: u32,
}

impl Default for TeamSettings {
    fn default() -> Self {
        Self {
            max_members: None,
            max_parallel_members: None,
            max_messages_per_run: None,
            max_wall_clock_minutes: 120.0,
            max_member_turns: None,
            shutdown_grace_seconds: 30,
        }
    }
}

impl TeamSettings {
    pub fn bounds(&self) -> Bounds {
        Bounds {
            max_members: self.max_members.map_or(8, NonZeroU32::get),
            max_parallel_members: self.max_parallel_members.map_or(4, NonZeroU32::get),
            max_messages_per_run: self.max_messages_per_run.map_or(10_000, NonZeroU32::get),
            max_wall_clock_minutes: self.max_wall_clock_minutes,
            max_member_turns: self.max_member_turns.map_or(500, NonZeroU32::get),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RoleEntry {
    pub agent: String,
    pub model: Option<String>,
    pub prompt: Option<String>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LoopSettings {
    pub settle_ms: u32,
}

impl Default for LoopSettings {
    fn default() -> Self {
        Self { settle_ms: 150 }
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WorkerLimits {
    pub max_depth: u32,
    max_workers: Option<NonZeroU32>,
}

impl Default for WorkerLimits {
    fn default() -> Self {
        Self { max_depth: 3, max_workers: None }
    }
}

impl WorkerLimits {
    pub fn max_workers(&self) -> u32 {
        self.max_workers.map_or_else(crate::machine::workers_that_fit, NonZeroU32::get)
    }
}

/// What an entry leaves out, a built-in agent of the same name supplies.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AgentEntry {
    pub name: Option<String>,
    #[serde(default, deserialize_with = "some_in_any_case")]
    pub protocol: Option<Protocol>,
    pub command: Option<Vec<String>>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            permission_mode: PermissionMode::default(),
            idle_seconds: 600,
            notifications: true,
            editor: None,
            worktree_dir: "worktrees".into(),
            agents: BTreeMap::new(),
            orchestration: WorkerLimits::default(),
            loops: LoopSettings::default(),
            teams: TeamSettings::default(),
            roles: BTreeMap::new(),
        }
    }
}

fn any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(word: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(word)?.trim().to_lowercase().into_deserializer())
}

fn above_zero<'de, D: Deserializer<'de>>(number: D) -> Result<f64, D::Error> {
    let number = Some(f64::deserialize(number)?).filter(|number| number.is_finite() && *number > 0.0);
    number.ok_or_else(|| serde::de::Error::custom("expected a number above zero"))
}

pub(crate) fn some_in_any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(word: D) -> Result<Option<T>, D::Error> {
    any_case(word).map(Some)
}

pub(crate) fn mistake_in(path: &Path, cause: impl Display) -> ApiError {
    ApiError::new(Code::InvalidConfig, format!("{}: {}", path.display(), cause.to_string().trim_end()))
        .data("path", path.to_string_lossy())
        .next_step("Mend the file and try again; no restart is needed.")
}

/// A settings file's text; a missing file is an empty one.
pub(crate) fn read_settings(path: &Path) -> ApiResult<String> {
    let read = || {
        // A repository could make it a link to a pipe or a device, which would never end.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        io::read_to_string(std::fs::File::open(path)?.take(MAX_FILE_BYTES + 1))
    };
    match read() {
        Ok(text) if text.len() as u64 > MAX_FILE_BYTES => Err(mistake_in(path, "it is larger than 1 MiB")),
        Ok(text) => Ok(text),
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        Err(cause) => Err(mistake_in(path, cause)),
    }
}

pub(crate) fn parse_settings<T: DeserializeOwned>(path: &Path) -> ApiResult<T> {
    toml_edit::de::from_str(&read_settings(path)?).map_err(|cause| mistake_in(path, cause))
}

impl Engine {
    pub(crate) fn config_path(&self) -> PathBuf {
        self.home.join("config.toml")
    }

    pub(crate) fn wants_notifications(&self) -> bool {
        self.config().unwrap_or_default().notifications
    }

    pub(crate) fn config(&self) -> ApiResult<Config> {
        let mut config: Config = parse_settings(&self.config_path())?;
        config.worktree_dir = match config.worktree_dir.strip_prefix("~").ok().zip(std::env::home_dir()) {
            Some((rest, user_home)) => user_home.join(rest),
            None => self.home.join(&config.worktree_dir),
        };
        Ok(config)
    }
}
