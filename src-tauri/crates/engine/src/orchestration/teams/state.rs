//! A team's one document, and the transitions of its status.

use coppice_api::notices::Variant;
use coppice_api::orchestration::{RunStatus, WorkOutcome};
use coppice_api::teams::{Member, MemberType, Team, TeamEnding, TeamStatus};
use coppice_api::{ApiError, ApiResult, Code, Millis, SessionKey, TeamId, now};
use coppice_store::orchestration::StoredTeam;
use coppice_store::{Db, StoreError, Tx};

use super::members::refresh;
use crate::fail_point;
use crate::orchestration::graph::with_run;

pub(super) fn with_team<T>(tx: &Tx, id: &TeamId, change: impl FnOnce(&mut StoredTeam) -> ApiResult<T>) -> ApiResult<T> {
    let before = tx.team(id)?;
    let mut team = before.clone();
    let result = change(&mut team)?;
    if team != before {
        team.record.updated_at = now();
        tx.save_team(&team)?;
        fail_point("team.written");
    }
    Ok(result)
}

pub(super) fn ensure_may_become(team: &Team, next: TeamStatus) -> ApiResult<()> {
    use TeamStatus::*;
    match (team.status, next) {
        (Creating, Active | Failed)
        | (Active, ShutdownRequested | Orphaned)
        | (ShutdownRequested, Finished)
        | (Orphaned, Active)
        | (Creating | Active | Failed | ShutdownRequested | Finished | Orphaned, Deleting)
        | (Deleting, Deleted) => Ok(()),
        (from, to) => {
            let id = &team.team_run_id;
            Err(ApiError::new(Code::InvalidTransition, format!("Team {id} cannot go from {from} to {to}."))
                .data("teamRunId", id.as_str())
                .data("status", from.to_string())
                .next_step("See how it stands with `coppice team show`."))
        }
    }
}

pub(super) fn transition(team: &mut StoredTeam, next: TeamStatus) -> ApiResult<()> {
    ensure_may_become(&team.record, next)?;
    (team.record.status, team.record.needs_user) = (next, false);
    Ok(())
}

/// Nothing for a team whose state is malformed, so that it cannot break its members' sessions.
pub(super) fn readable_team(db: &Db, id: &TeamId) -> ApiResult<Option<StoredTeam>> {
    match db.team(id) {
        Err(StoreError::BadTeam(..)) => Ok(None),
        team => Ok(Some(team?)),
    }
}

/// The live team that a session is in, and its place among the members.
pub(crate) fn live_team_of(db: &Db, handle: &str) -> ApiResult<Option<(StoredTeam, usize)>> {
    let Some(seat) = db.seat_of(handle)? else { return Ok(None) };
    let Some(team) = readable_team(db, &seat.team)?.filter(|team| team.record.status.is_live()) else {
        return Ok(None);
    };
    let place = team.record.members.iter().position(|member| member.name == seat.name);
    Ok(place.map(|place| (team, place)))
}

pub(super) fn leads(member: &Member) -> bool {
    member.agent_type == MemberType::Leader
}

pub(super) fn is_paused(db: &Db, team: &Team) -> ApiResult<bool> {
    Ok(db.run(&team.run)?.record.status == RunStatus::Paused)
}

/// As the API gives it.
pub(super) fn shown(db: &Db, id: &TeamId) -> ApiResult<Team> {
    let mut team = db.team(id)?.record;
    for seat in db.seats(id)?.into_iter().filter(|_| team.status.is_live()) {
        if let Some(member) = team.members.iter_mut().find(|member| member.name == seat.name) {
            member.pending_injected_message_ids = db.unaccepted_mail(&seat.key)?;
        }
    }
    Ok(team)
}

pub(super) fn tell_user(tx: &Tx, team: &Team, variant: Variant, what: &str, message: String) -> ApiResult<()> {
    with_run(tx, &team.run, |graph| graph.tell_user(variant, what, message))
}

pub(super) fn wind_down(tx: &Tx, team: &mut StoredTeam, ending: TeamEnding, grace: Millis) -> ApiResult<()> {
    transition(team, TeamStatus::ShutdownRequested)?;
    let bounds = team.record.bounds;
    let reason = match ending {
        TeamEnding::Done => "The lead reported the objective done.".to_owned(),
        TeamEnding::GaveUp => "The lead reported that the objective cannot be done.".to_owned(),
        TeamEnding::Shutdown => "You shut it down.".to_owned(),
        TeamEnding::MessageBound => {
            format!("It reached its bound of {} messages (max_messages_per_run).", bounds.max_messages_per_run)
        }
        TeamEnding::TurnBound => {
            let busiest = team.record.members.iter().max_by_key(|member| member.turns).map(|member| &member.name);
            let (name, turns) = (busiest.map_or("", String::as_str), bounds.max_member_turns);
            format!("{name} reached its bound of {turns} turns (max_member_turns).")
        }
        TeamEnding::TimeBound => {
            format!("It reached its time bound of {} minutes (max_wall_clock_minutes).", bounds.max_wall_clock_minutes)
        }
    };
    let record = &mut team.record;
    (record.ending, record.reason, record.stop_by) = (Some(ending), Some(reason), Some(now() + grace));
    (0..team.record.members.len()).try_for_each(|place| refresh(tx, team, place))
}

/// Gives `false` unless the session is a team's lead.
pub(in crate::orchestration) fn report_objective(
    tx: &Tx,
    key: &SessionKey,
    summary: String,
    outcome: WorkOutcome,
    grace: Millis,
) -> ApiResult<bool> {
    let led = live_team_of(tx, key.as_str())?.filter(|(team, place)| leads(&team.record.members[*place]));
    let Some((team, _)) = led else { return Ok(false) };
    with_team(tx, &team.record.team_run_id, |team| {
        team.record.summary = Some(summary);
        match outcome {
            // It may still say how far the team got.
            _ if team.record.status == TeamStatus::ShutdownRequested => Ok(()),
            WorkOutcome::Succeeded => wind_down(tx, team, TeamEnding::Done, grace),
            WorkOutcome::Failed => wind_down(tx, team, TeamEnding::GaveUp, grace),
        }
    })?;
    Ok(true)
}

/// The latest change to a team also shows until when its run was running.
pub(in crate::orchestration) fn last_changed(db: &Db, id: &TeamId) -> ApiResult<Millis> {
    Ok(readable_team(db, id)?.map_or(0, |team| team.record.updated_at))
}
