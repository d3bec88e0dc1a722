use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::approvals::Approval;
use crate::drafts::Draft;
use crate::loops::Loop;
use crate::projects::Project;
use crate::sessions::{PermissionMode, Session};
use crate::tabs::Tab;
use crate::{Empty, Problem, Seq, SessionKey};

methods! {
    /// Says which engine is answering.
    "engine.status": EngineStatus => EngineStatusResult;
    /// Stops the agents and then the engine. Turns under way become `interrupted`.
    "engine.shutdown": EngineShutdown => Empty;
    /// Everything that a window needs to draw itself, as of one sequence number.
    "engine.snapshot": EngineSnapshot => Snapshot;
    /// Checks the store, git, the settings and the agents.
    "engine.doctor": EngineDoctor => DoctorReport;
    /// Sends every event after `after` (default: now) on this connection, replacing any earlier subscription.
    /// When those events are no longer kept, `events.reset` comes first.
    "events.subscribe": EventsSubscribe => Subscribed;
    /// The user's settings, with defaults filled in.
    "settings.get": SettingsGet => Settings;
    /// Changes the given settings in `config.toml`, keeping its comments.
    "settings.set": SettingsSet => Settings;
    /// Asks the desktop app, if one is running, to show its window.
    "window.show": WindowShow => WindowShown;
    /// Says that this connection has a window, for as long as it stays open.
    "window.attach": WindowAttach => Empty;
}

#[apply(params)]
pub struct EngineStatus {}

#[apply(record)]
pub struct EngineStatusResult {
    pub version: String,
    pub pid: u32,
}

#[apply(params)]
pub struct EngineShutdown {}

#[apply(params)]
pub struct EngineSnapshot {}

#[apply(record)]
pub struct Snapshot {
    pub seq: Seq,
    pub sessions: Vec<Session>,
    pub tabs: Vec<Tab>,
    pub selected: Option<SessionKey>,
    pub drafts: Vec<Draft>,
    pub approvals: Vec<Approval>,
    pub projects: Vec<Project>,
    /// The live ones.
    pub loops: Vec<Loop>,
}

#[apply(params)]
pub struct EngineDoctor {}

#[apply(record)]
pub struct DoctorReport {
    pub checks: Vec<Check>,
}

#[apply(record)]
pub struct Check {
    pub name: String,
    pub status: CheckStatus,
    pub detail: String,
    pub next_steps: Vec<String>,
}

#[apply(word)]
pub enum CheckStatus {
    Ok,
    Warning,
    Failed,
}

#[apply(params)]
pub struct EventsSubscribe {
    pub after: Option<Seq>,
}

#[apply(record)]
pub struct Subscribed {
    pub seq: Seq,
}

#[apply(params)]
pub struct SettingsGet {}

#[apply(record)]
pub struct Settings {
    pub path: PathBuf,
    /// For a session that names none.
    pub permission_mode: PermissionMode,
    /// How long an idle agent's process is kept.
    pub idle_seconds: u32,
    pub notifications: bool,
    /// The command that opens a file or folder. Without it, Coppice looks for a well-known editor.
    pub editor: Option<String>,
    /// The whole file.
    pub text: String,
    /// A mistake in the file. Until it is mended these values are the defaults, and no agent starts.
    pub problem: Option<Problem>,
}

#[apply(params)]
#[derive(Default)]
pub struct SettingsSet {
    pub permission_mode: Option<PermissionMode>,
    pub idle_seconds: Option<u32>,
    pub notifications: Option<bool>,
    /// An empty one takes the setting out.
    pub editor: Option<String>,
    /// Replaces the whole file, unless it has a mistake.
    pub text: Option<String>,
    /// The call is refused if the file is no longer this.
    pub previous_text: Option<String>,
}

#[apply(params)]
pub struct WindowShow {}

#[apply(record)]
pub struct WindowShown {
    pub shown: bool,
}

#[apply(params)]
pub struct WindowAttach {}
