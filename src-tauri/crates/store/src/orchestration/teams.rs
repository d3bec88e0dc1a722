use std::collections::BTreeMap;

use coppice_api::orchestration::OrchestrationEvent;
use coppice_api::teams::{MemberType, Team, TeamStatus};
use coppice_api::{GraphId, Millis, RunId, SessionKey, TeamId};
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use crate::columns::{Columns, Json};
use crate::{Db, Result, StoreError, Tx};

/// A member's pending mail is not kept here: it is read from the mail itself.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredTeam {
    #[serde(flatten)]
    pub record: Team,
    /// By member.
    pub told: BTreeMap<String, Told>,
    /// Since the lead last had anything else to do, it has been reminded that nobody is working.
    pub lead_reminded: bool,
    /// The user has been told the same.
    pub user_told: bool,
    /// Those that were in a turn have been asked to finish.
    pub steered: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Told {
    /// The latest turn that carried its briefing.
    pub briefing: Option<RunId>,
    /// The run's `readied` when it was last told of tasks to claim.
    pub offered: u32,
    pub asked_to_finish: bool,
    pub last_turn_at: Millis,
}

#[derive(Clone)]
pub struct Seat {
    pub team: TeamId,
    pub name: String,
    pub key: SessionKey,
    pub own: bool,
}

fn seat_row(row: &Row) -> rusqlite::Result<Seat> {
    let mut columns = Columns::of(row);
    Ok(Seat {
        team: TeamId(columns.get()?),
        name: columns.get()?,
        key: SessionKey(columns.get()?),
        own: columns.get()?,
    })
}

fn parse(id: &TeamId, state: &[u8]) -> std::result::Result<StoredTeam, String> {
    let team: StoredTeam = serde_json::from_slice(state).map_err(|cause| cause.to_string())?;
    let leaders = team.record.members.iter().filter(|member| member.agent_type == MemberType::Leader).count();
    if team.record.team_run_id != *id {
        return Err("it has another team's id".to_owned());
    }
    if team.record.status.is_live() && leaders != 1 {
        return Err(format!("it has {leaders} leaders"));
    }
    Ok(team)
}

impl Db<'_> {
    pub fn team(&self, id: &TeamId) -> Result<StoredTeam> {
        let sql = "SELECT state FROM teams WHERE id = ?1";
        let parsed = self.first(sql, [id.as_str()], |row| Ok(parse(id, row.get_ref(0)?.as_bytes()?)))?;
        parsed.ok_or_else(|| StoreError::NoTeam(id.clone()))?.map_err(|cause| StoreError::BadTeam(id.clone(), cause))
    }

    /// It is known even if the state is malformed.
    pub fn run_of_team(&self, id: &TeamId) -> Result<GraphId> {
        self.first("SELECT run FROM teams WHERE id = ?1", [id.as_str()], |row| row.get(0).map(GraphId))?
            .ok_or_else(|| StoreError::NoTeam(id.clone()))
    }

    /// Oldest first.
    pub fn team_ids(&self) -> Result<Vec<TeamId>> {
        self.all("SELECT id FROM teams ORDER BY rowid", [], |row| row.get(0).map(TeamId))
    }

    pub fn attended_teams(&self) -> Result<Vec<TeamId>> {
        self.all("SELECT id FROM teams WHERE attended", [], |row| row.get(0).map(TeamId))
    }

    /// In the latest team that the session has been in.
    pub fn seat_of(&self, handle: &str) -> Result<Option<Seat>> {
        let sql = "SELECT team, name, session_key, own FROM team_seats WHERE session_key = ?1 ORDER BY rowid DESC";
        self.first(sql, [handle], seat_row)
    }

    /// In the order of the members.
    pub fn seats(&self, team: &TeamId) -> Result<Vec<Seat>> {
        let sql = "SELECT team, name, session_key, own FROM team_seats WHERE team = ?1 ORDER BY rowid";
        self.all(sql, [team.as_str()], seat_row)
    }

    pub fn seat_prompt(&self, team: &TeamId, name: &str) -> Result<String> {
        let sql = "SELECT prompt FROM team_seats WHERE team = ?1 AND name = ?2";
        Ok(self.first(sql, (team.as_str(), name), |row| row.get(0))?.unwrap_or_default())
    }
}

impl Tx<'_> {
    pub fn save_team(&self, team: &StoredTeam) -> Result<()> {
        use TeamStatus::{Active, Creating, Deleting, ShutdownRequested};
        let Team { team_run_id: id, run, status, .. } = &team.record;
        let attended = matches!(status, Creating | Active | ShutdownRequested | Deleting);
        let sql = "INSERT INTO teams VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET attended = ?3, state = ?4";
        self.execute(sql, (id.as_str(), run.as_str(), attended, Json(team)))?;
        self.record_orchestration(OrchestrationEvent::TeamChanged { team_run_id: id.clone(), status: *status });
        Ok(())
    }

    pub fn add_seat(&self, Seat { team, name, key, own }: &Seat, prompt: &str) -> Result<()> {
        let sql = "INSERT INTO team_seats VALUES (?1, ?2, ?3, ?4, ?5)";
        self.execute(sql, (team.as_str(), name, key.as_str(), own, prompt))?;
        Ok(())
    }

    /// Gives the seat to a session that the team will start.
    pub fn reseat(&self, Seat { team, name, .. }: &Seat, key: &SessionKey) -> Result<()> {
        let sql = "UPDATE team_seats SET session_key = ?3, own = true WHERE team = ?1 AND name = ?2";
        self.execute(sql, (team.as_str(), name, key.as_str()))?;
        Ok(())
    }

    pub fn erase_team(&self, id: &TeamId) -> Result<()> {
        self.execute("DELETE FROM teams WHERE id = ?1", [id.as_str()])?;
        Ok(())
    }
}
