//! Starts the members' sessions: all of them as a team is created, and a new lead for one that is orphaned.

use coppice_api::notices::Variant;
use coppice_api::orchestration::RunStatus;
use coppice_api::sessions::SessionsCreate;
use coppice_api::teams::{MemberStatus, TeamStatus};
use coppice_api::{ApiError, ApiResult, Code, SessionKey, TeamId};
use coppice_store::orchestration::StoredTeam;
use coppice_store::{Db, Tx};
use futures_util::FutureExt;
use futures_util::future::join_all;

use super::members::refresh;
use super::state::{leads, live_team_of, tell_user, transition, with_team};
use crate::orchestration::graph::with_run;
use crate::orchestration::mail::{is_live_session, readdress};
use crate::sessions::Role;
use crate::{Engine, fail_point};

/// A member's session is stored only while its team still wants it.
pub(crate) fn admit(db: &Db, key: &SessionKey) -> ApiResult<()> {
    live_team_of(db, key.as_str())?
        .map(drop)
        .ok_or_else(|| ApiError::new(Code::InvalidState, "The team no longer has this member."))
}

/// Gives the member a key that no session has had, and sends its waiting mail there.
pub(super) fn vacate(tx: &Tx, team: &mut StoredTeam, place: usize) -> ApiResult<SessionKey> {
    let (member, key) = (&mut team.record.members[place], SessionKey::fresh());
    for seat in tx.seats(&team.record.team_run_id)?.iter().filter(|seat| seat.name == member.name) {
        tx.reseat(seat, &key)?;
        readdress(tx, &team.record.run, &seat.key, &key)?;
    }
    (member.status, member.session_key, member.problem) = (MemberStatus::Pending, None, None);
    team.told.remove(&member.name);
    if leads(member) {
        team.record.lead_session_id = None;
        with_run(tx, &team.record.run, |graph| {
            graph.run.record.coordinator = key.to_string();
            Ok(())
        })?;
    }
    Ok(key)
}

/// Gives the session to start for a member, unless it has one.
fn session_for(tx: &Tx, team: &mut StoredTeam, place: usize) -> ApiResult<Option<SessionsCreate>> {
    let name = team.record.members[place].name.clone();
    let seat = tx.seats(&team.record.team_run_id)?.into_iter().find(|seat| seat.name == name);
    if seat.as_ref().is_some_and(|seat| is_live_session(tx, &seat.key) || !seat.own) {
        return Ok(None);
    }
    let (key, run) = (vacate(tx, team, place)?, tx.run(&team.record.run)?.record);
    let member = &team.record.members[place];
    Ok(Some(SessionsCreate {
        key: Some(key),
        agent_id: member.agent.clone(),
        cwd: run.cwd,
        worktree_base_ref: Some(run.branch),
        title: Some(format!("{name}: {}", run.title)),
        model: member.model.clone(),
        permission_mode: Some(team.record.permission_mode),
        ..SessionsCreate::default()
    }))
}

fn take_seat(tx: &Tx, team: &mut StoredTeam, place: usize) -> ApiResult<()> {
    let member = &mut team.record.members[place];
    let seat = tx.seats(&team.record.team_run_id)?.into_iter().find(|seat| seat.name == member.name);
    let key = seat.map(|seat| seat.key).filter(|key| is_live_session(tx, key)).ok_or_else(|| {
        ApiError::new(Code::InvalidState, "Its session was deleted.").next_step("Start the team again.")
    })?;
    if leads(member) {
        team.record.lead_session_id = Some(key.clone());
    }
    member.session_key = Some(key);
    refresh(tx, team, place)
}

/// The lead is the one member without which the team cannot go on.
pub(super) fn activate(tx: &Tx, team: &mut StoredTeam) -> ApiResult<()> {
    if let Some(lead) = team.record.members.iter().position(leads) {
        take_seat(tx, team, lead)?;
    }
    team.record.reason = None;
    transition(team, TeamStatus::Active)
}

impl Engine {
    pub(super) async fn start_member(&self, id: &TeamId, place: usize) -> ApiResult<()> {
        let known = id.clone();
        let wanted = self.store.write(move |tx| with_team(tx, &known, |team| session_for(tx, team, place))).await?;
        if let Some(params) = wanted {
            self.create_session(params, Role::Member).boxed().await?;
        }
        fail_point("team.member_started");
        let id = id.clone();
        self.settle(move |tx| with_team(tx, &id, |team| take_seat(tx, team, place))).await
    }

    pub(super) async fn staff(&self, team: StoredTeam) -> ApiResult<()> {
        let id = team.record.team_run_id.clone();
        let Err((place, error)) = self.start_everyone(&team).await else { return Ok(()) };
        let known = id.clone();
        let creating = self.store.read(move |db| Ok(db.team(&known)?.record.status == TeamStatus::Creating));
        // After a quit it is paused, and a resume starts those that are missing.
        if self.life.quitting.is_cancelled() || !creating.await.unwrap_or(false) {
            return Ok(());
        }
        self.archive_members(&id).await?;
        let failed = self.settle(move |tx| {
            with_team(tx, &id, |team| {
                transition(team, TeamStatus::Failed)?;
                for member in &mut team.record.members {
                    (member.status, member.session_key, member.problem) = (MemberStatus::Pending, None, None);
                }
                let member = &mut team.record.members[place];
                let next_steps = error.next_steps().collect::<Vec<_>>().join(" ");
                let reason = format!("{} did not start. {}\n{next_steps}", member.name, error.message);
                (member.status, member.problem) = (MemberStatus::Errored, Some(error.message));
                team.record.reason = Some(reason.clone());
                with_run(tx, &team.record.run, |graph| graph.close(RunStatus::Cancelled))?;
                tell_user(tx, &team.record, Variant::Error, "Team failed", reason)
            })
        });
        failed.await
    }

    /// An error comes with the place of the member that it is about.
    async fn start_everyone(&self, team: &StoredTeam) -> Result<(), (usize, ApiError)> {
        let (id, places) = (team.record.team_run_id.clone(), Vec::from_iter(0..team.record.members.len()));
        for batch in places.chunks(team.record.bounds.max_parallel_members as usize) {
            let started = join_all(batch.iter().map(|place| self.start_member(&id, *place))).await;
            started.into_iter().zip(batch).try_for_each(|(result, place)| result.map_err(|error| (*place, error)))?;
        }
        let lead = team.record.members.iter().position(leads).unwrap_or_default();
        self.settle(move |tx| with_team(tx, &id, |team| activate(tx, team))).await.map_err(|error| (lead, error))
    }
}
