//! Deleting a team archives the sessions that it started. Their work and its branch stay.

use std::collections::BTreeMap;

use coppice_api::orchestration::RunStatus;
use coppice_api::teams::*;
use coppice_api::{ApiResult, Code, Handle, Millis, TeamId, now};
use coppice_store::orchestration::StoredTeam;
use coppice_store::{StoreError, Tx};

use super::state::{readable_team, transition, with_team};
use crate::config::Config;
use crate::orchestration::graph::with_run;
use crate::{Call, Engine, fail_point};

/// A delete that has taken longer than this has been cut off.
const STUCK_AFTER: Millis = 60_000;

/// Takes the place of a state that cannot be read. The seats still say whose sessions are the team's.
fn stand_in(tx: &Tx, id: &TeamId) -> ApiResult<StoredTeam> {
    let config = Config::default();
    let record = Team {
        team_run_id: id.clone(),
        team_name: String::new(),
        scope: TeamScope::User,
        status: TeamStatus::Deleting,
        lead_session_id: None,
        bounds: config.teams.bounds(),
        members: Vec::new(),
        run: tx.run_of_team(id)?,
        permission_mode: config.permission_mode,
        messages: 0,
        ending: None,
        reason: Some("Its stored state was malformed.".to_owned()),
        summary: None,
        needs_user: false,
        stop_by: None,
        created_at: now(),
        updated_at: now(),
    };
    Ok(StoredTeam { record, told: BTreeMap::new(), lead_reminded: false, user_told: false, steered: false })
}

fn close_run(tx: &Tx, id: &TeamId) -> ApiResult<()> {
    let run = tx.run_of_team(id)?;
    match tx.run(&run) {
        Err(StoreError::NoRun(_)) => Ok(()),
        _ => with_run(tx, &run, |graph| graph.close(RunStatus::Cancelled)),
    }
}

impl Engine {
    pub(super) async fn archive_members(&self, id: &TeamId) -> ApiResult<()> {
        let id = id.clone();
        for seat in self.store.read(move |db| Ok(db.seats(&id)?)).await?.into_iter().filter(|seat| seat.own) {
            match self.delete_session(&seat.key).await {
                Err(error) if error.code != Code::NotFound => return Err(error),
                _ => fail_point("team.member_archived"),
            }
        }
        Ok(())
    }

    /// It can be repeated, and run twice at once. It gives the team, unless that has been erased meanwhile.
    pub(super) async fn clear_away(&self, id: TeamId) -> ApiResult<Option<Team>> {
        self.archive_members(&id).await?;
        let cleared = self.settle(move |tx| {
            if tx.run_of_team(&id).is_err() {
                return Ok(None);
            }
            close_run(tx, &id)?;
            with_team(tx, &id, |team| {
                if team.record.status != TeamStatus::Deleted {
                    transition(team, TeamStatus::Deleted)?;
                }
                for member in team.record.members.iter_mut().filter(|member| member.status == MemberStatus::Running) {
                    member.status = MemberStatus::Idle;
                }
                tx.erase_run(&team.record.run)?;
                Ok(Some(team.record.clone()))
            })
        });
        cleared.await
    }
}

impl Handle<TeamsDelete> for Call {
    async fn handle(&self, TeamsDelete { team_run_id: id }: TeamsDelete) -> ApiResult<Team> {
        let known = id.clone();
        let marked = self.engine.settle(move |tx| {
            if readable_team(tx, &known)?.is_none() {
                tx.save_team(&stand_in(tx, &known)?)?;
            }
            close_run(tx, &known)?;
            with_team(tx, &known, |team| {
                if team.record.status != TeamStatus::Deleting {
                    transition(team, TeamStatus::Deleting)?;
                }
                Ok(team.record.clone())
            })
        });
        let deleting = marked.await?;
        Ok(self.engine.clear_away(id).await?.unwrap_or(Team { status: TeamStatus::Deleted, ..deleting }))
    }
}

impl Handle<TeamsList> for Call {
    async fn handle(&self, _: TeamsList) -> ApiResult<Teams> {
        let stored = self.engine.store.read(|db| Ok(Vec::from_iter(db.team_ids()?.iter().map(|id| db.team(id)))));
        let mut teams = Vec::new();
        for team in stored.await? {
            let Team { team_run_id, team_name, status, members, scope, updated_at, .. } = match team {
                Ok(team) => team.record,
                Err(error) => {
                    tracing::warn!(%error, "a team is left out of the list");
                    continue;
                }
            };
            if status == TeamStatus::Deleted || (status == TeamStatus::Deleting && now() - updated_at > STUCK_AFTER) {
                self.engine.clear_away(team_run_id.clone()).await?;
                self.engine.store.write(move |tx| Ok(tx.erase_team(&team_run_id)?)).await?;
            } else {
                teams.push(TeamRow { team_run_id, team_name, status, member_count: members.len() as u32, scope });
            }
        }
        Ok(Teams { teams })
    }
}
