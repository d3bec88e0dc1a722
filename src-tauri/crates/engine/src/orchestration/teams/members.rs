//! Keeps each member's status true to its session.

use coppice_api::notices::Variant;
use coppice_api::orchestration::{MailKind, WorkerState};
use coppice_api::teams::{MemberStatus, TeamStatus};
use coppice_api::{ApiResult, Problem, SessionKey, now};
use coppice_store::Tx;
use coppice_store::orchestration::StoredTeam;

use super::staffing::vacate;
use super::state::{leads, live_team_of, tell_user, transition, with_team};
use crate::orchestration::attempts::{Ending, with_live_dispatch};
use crate::orchestration::graph::with_run;
use crate::orchestration::mail::post;
use crate::orchestration::prompts::first_line;

/// Call it whenever a turn of the session has begun or ended.
pub(crate) fn session_changed(tx: &Tx, key: &SessionKey) -> ApiResult<()> {
    let Some((team, place)) = live_team_of(tx, key.as_str())? else { return Ok(()) };
    with_team(tx, &team.record.team_run_id, |team| refresh(tx, team, place))
}

/// Call it once the session is marked as deleted, and before its mail is withdrawn.
pub(crate) fn session_deleted(tx: &Tx, key: &SessionKey) -> ApiResult<()> {
    let Some((team, place)) = live_team_of(tx, key.as_str())? else { return Ok(()) };
    with_team(tx, &team.record.team_run_id, |team| {
        if team.record.status != TeamStatus::Active || !leads(&team.record.members[place]) {
            return refresh(tx, team, place);
        }
        transition(team, TeamStatus::Orphaned)?;
        vacate(tx, team, place)?;
        let problem = Problem::new("Its lead's session was deleted.", "Resume the team to give it a new lead.");
        team.record.reason = Some(problem.message.clone());
        with_run(tx, &team.record.run, |graph| graph.pause_because(problem))
    })
}

pub(super) fn refresh(tx: &Tx, team: &mut StoredTeam, place: usize) -> ApiResult<()> {
    let Some(key) = team.record.members[place].session_key.clone() else { return Ok(()) };
    let session = tx.session(&key)?;
    let has_finished = || {
        let winds_down = team.record.status == TeamStatus::ShutdownRequested;
        ApiResult::Ok(
            winds_down && tx.count_pending_mail(key.as_str())? == 0 && tx.dispatches_held_by(key.as_str())?.is_empty(),
        )
    };
    let (status, problem) = match session.problem {
        _ if session.archived_at.is_some() => (MemberStatus::Errored, Some("Its session was deleted.".to_owned())),
        _ if !tx.live_turns(&key)?.is_empty() => (MemberStatus::Running, None),
        Some(problem) => (MemberStatus::Errored, Some(first_line(&problem.message))),
        None if has_finished()? => (MemberStatus::ShutdownApproved, None),
        None => (MemberStatus::Idle, None),
    };
    let member = &mut team.record.members[place];
    member.problem = problem;
    match (std::mem::replace(&mut member.status, status), status) {
        (before, _) if before == status => {}
        (_, MemberStatus::Running) => {
            member.turns += 1;
            team.told.entry(member.name.clone()).or_default().last_turn_at = now();
            team.user_told &= !leads(member);
            team.record.needs_user = false;
        }
        (_, MemberStatus::Errored) if team.record.status != TeamStatus::Creating => {
            report_error(tx, team, place, &key)?
        }
        _ => {}
    }
    Ok(())
}

/// Releases its claim, and tells the lead, or the user if it is the lead.
fn report_error(tx: &Tx, team: &StoredTeam, place: usize, key: &SessionKey) -> ApiResult<()> {
    let member = &team.record.members[place];
    let mut text =
        format!("{} has stopped with an error: {}", member.name, member.problem.as_deref().unwrap_or_default());
    for held in tx.dispatches_held_by(key.as_str())? {
        // Work that it has reported is merged without it.
        if !matches!(held.record.state, Some(WorkerState::Reported | WorkerState::Merging)) {
            let released = Ending::Released(Problem::new(&text, "Another member can claim the task."));
            with_live_dispatch(tx, &held.record.id, |graph, dispatch| graph.end_attempt(dispatch, released))?;
            text += &format!("\nIts claim on task {} is released.", held.record.task);
        }
    }
    if leads(member) {
        return tell_user(tx, &team.record, Variant::Error, "The lead has failed", text);
    }
    if team.record.status != TeamStatus::ShutdownRequested {
        let lead = tx.run(&team.record.run)?.record.coordinator;
        post(tx, Some(team.record.run.clone()), MailKind::Result, key.as_str(), &lead, text, None)?;
    }
    Ok(())
}
