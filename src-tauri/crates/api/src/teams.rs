use std::path::PathBuf;

use macro_rules_attribute::apply;

use crate::sessions::PermissionMode;
use crate::{GraphId, MailId, Millis, Problem, SessionKey, TeamId};

methods! {
    /// Stores a team as `creating`, and answers at once. It turns `active` when every member has started, or `failed`.
    "teams.create": TeamsCreate => Team;
    /// A team's state. Its tasks and mail are those of its `run`.
    "teams.get": TeamsGet => Team;
    /// For a member: its own team, with the objective and its own name.
    "teams.own": TeamsOwn => OwnTeam;
    /// Every team that can be read, oldest first. It first clears what an interrupted delete has left.
    "teams.list": TeamsList => Teams;
    /// Asks the members to finish, and stops them after the grace period.
    "teams.shutdown": TeamsShutdown => Team;
    /// Carries on with a team whose run is paused, or gives an `orphaned` one a new lead.
    "teams.resume": TeamsResume => Team;
    /// Archives the sessions that the team started, and removes its records. Its branch stays.
    "teams.delete": TeamsDelete => Team;
    /// The teams that can be created: the project's, the user's and the built-in ones.
    "teams.definitions": TeamsDefinitions => Definitions;
    /// Copies a definition into the user's `teams` folder, to be edited there.
    "teams.copy": TeamsCopy => Definition;
}

#[apply(record)]
pub struct Team {
    pub team_run_id: TeamId,
    pub team_name: String,
    pub scope: TeamScope,
    pub status: TeamStatus,
    pub lead_session_id: Option<SessionKey>,
    pub bounds: Bounds,
    pub members: Vec<Member>,
    /// It has the objective, the branch, the tasks, the mail, the running time and any pause.
    pub run: GraphId,
    pub permission_mode: PermissionMode,
    /// Sent so far. One to `*` counts once.
    pub messages: u32,
    /// Why it is winding down, or has finished.
    pub ending: Option<TeamEnding>,
    /// The same in words, or why it has failed or is orphaned.
    pub reason: Option<String>,
    /// The lead's report.
    pub summary: Option<String>,
    /// Nobody is working, and the lead has not reported.
    pub needs_user: bool,
    /// When the grace period ends.
    pub stop_by: Option<Millis>,
    pub created_at: Millis,
    pub updated_at: Millis,
}

#[apply(word)]
pub enum TeamScope {
    /// The user's own, or built in.
    User,
    Project,
}

#[apply(word)]
pub enum TeamStatus {
    Creating,
    Active,
    Failed,
    ShutdownRequested,
    Finished,
    /// Its lead's session has been deleted.
    Orphaned,
    Deleting,
    Deleted,
}

impl TeamStatus {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Creating | Self::Active | Self::ShutdownRequested | Self::Orphaned)
    }
}

#[apply(word)]
pub enum TeamEnding {
    /// The lead has reported the objective done.
    Done,
    /// The lead has reported that it cannot be done.
    GaveUp,
    Shutdown,
    MessageBound,
    TurnBound,
    TimeBound,
}

#[apply(record)]
#[derive(Copy)]
pub struct Bounds {
    pub max_members: u32,
    /// How many members may be in a turn at once, beside the lead.
    pub max_parallel_members: u32,
    pub max_messages_per_run: u32,
    pub max_wall_clock_minutes: f64,
    pub max_member_turns: u32,
}

#[apply(record)]
pub struct Member {
    pub name: String,
    pub agent_type: MemberType,
    pub status: MemberStatus,
    pub session_key: Option<SessionKey>,
    /// Its mail that no accepted turn has carried yet.
    pub pending_injected_message_ids: Vec<MailId>,
    pub agent: String,
    pub model: Option<String>,
    pub color: MemberColor,
    pub turns: u32,
    /// Why it is `errored`.
    pub problem: Option<String>,
}

#[apply(word)]
pub enum MemberType {
    Leader,
    #[serde(rename = "general-purpose")]
    GeneralPurpose,
}

#[apply(word)]
pub enum MemberStatus {
    Pending,
    Running,
    Idle,
    Errored,
    /// The objective is done.
    Completed,
    /// It has finished what it was doing, as the team winds down.
    ShutdownApproved,
}

#[apply(word)]
pub enum MemberColor {
    Purple,
    Blue,
    Teal,
    Orange,
    Green,
    Pink,
    Yellow,
    Red,
    Cyan,
    #[serde(alias = "grey")]
    Gray,
}

#[apply(params)]
pub struct TeamsCreate {
    pub name: String,
    pub cwd: PathBuf,
    pub objective: String,
    /// A session of this project that leads in place of the definition's lead, and stays when the team is deleted.
    pub lead_session_id: Option<SessionKey>,
    pub permission_mode: Option<PermissionMode>,
    /// What the team's branch starts from. Default: what is checked out at `cwd`.
    pub base_ref: Option<String>,
    /// The draft that `objective` came from, removed in the same commit.
    pub draft_id: Option<String>,
}

#[apply(params)]
pub struct TeamsGet {
    pub team_run_id: TeamId,
}

#[apply(tool)]
pub struct TeamsOwn {}

#[apply(record)]
pub struct OwnTeam {
    pub you: String,
    pub objective: String,
    pub branch: String,
    pub team: Team,
}

#[apply(params)]
pub struct TeamsList {}

#[apply(record)]
pub struct Teams {
    pub teams: Vec<TeamRow>,
}

#[apply(record)]
pub struct TeamRow {
    pub team_run_id: TeamId,
    pub team_name: String,
    pub status: TeamStatus,
    pub member_count: u32,
    pub scope: TeamScope,
}

#[apply(params)]
pub struct TeamsShutdown {
    pub team_run_id: TeamId,
}

#[apply(params)]
pub struct TeamsResume {
    pub team_run_id: TeamId,
}

#[apply(params)]
pub struct TeamsDelete {
    pub team_run_id: TeamId,
}

#[apply(params)]
pub struct TeamsDefinitions {
    pub cwd: Option<PathBuf>,
}

#[apply(record)]
pub struct Definitions {
    pub definitions: Vec<Definition>,
}

#[apply(record)]
pub struct Definition {
    pub name: String,
    pub description: Option<String>,
    pub scope: TeamScope,
    /// Absent for one that is built in.
    pub path: Option<PathBuf>,
    /// Those that are switched on, as a new team would have them.
    pub members: Vec<Member>,
    /// It is the project's, and has not been trusted as it stands.
    pub untrusted: bool,
    /// A mistake in the file.
    pub problem: Option<Problem>,
}

#[apply(params)]
pub struct TeamsCopy {
    pub name: String,
    /// The copy's name. Default: the same, so that it takes a built-in team's place.
    pub to: Option<String>,
    pub cwd: Option<PathBuf>,
}
