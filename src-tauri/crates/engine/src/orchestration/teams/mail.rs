//! Members' names as addresses, and the bound on messages.

use coppice_api::teams::{TeamEnding, TeamStatus};
use coppice_api::{ApiError, ApiResult, Code, GraphId, TeamId};
use coppice_store::orchestration::Seat;
use coppice_store::{Db, Tx};

use super::definitions::same_name;
use super::state::{readable_team, with_team};
use crate::orchestration::mail::takes_turns;
use crate::server::Caller;

const EVERYONE: &str = "*";

/// Mail within a team, with its names turned into sessions' keys.
pub(in crate::orchestration) struct Addressed {
    pub run: GraphId,
    pub from: String,
    pub to: Vec<String>,
}

fn is(seat: &Seat, handle: &str) -> bool {
    seat.key.as_str() == handle || same_name(&seat.name, handle)
}

/// For the user, a name is enough when one live team has it.
fn team_meant(db: &Db, to: &str) -> ApiResult<Option<TeamId>> {
    let is_live =
        |id: &TeamId| Ok::<_, ApiError>(readable_team(db, id)?.is_some_and(|team| team.record.status.is_live()));
    if let Some(seat) = db.seat_of(to)? {
        return Ok(is_live(&seat.team)?.then_some(seat.team));
    }
    let (mut live, mut latest) = (Vec::new(), None);
    for id in db.team_ids()? {
        if to == EVERYONE || db.seats(&id)?.iter().any(|seat| is(seat, to)) {
            live.extend(is_live(&id)?.then(|| id.clone()));
            latest = Some(id);
        }
    }
    if live.len() > 1 {
        return Err(ApiError::new(Code::InvalidParams, format!("{} teams have a member {to:?}.", live.len()))
            .next_step("Say which, with `teamRunId`."));
    }
    Ok(live.pop().or(latest))
}

/// Nothing if the mail is not for a team's members.
pub(in crate::orchestration) fn address_mail(
    db: &Db,
    caller: &Caller,
    team: Option<TeamId>,
    from: &str,
    to: &str,
) -> ApiResult<Option<Addressed>> {
    let team = match (caller, team, db.seat_of(from)?) {
        (Caller::User, Some(team), _) => Some(team),
        (_, _, Some(own)) => Some(own.team),
        (Caller::User, ..) => team_meant(db, to)?,
        (Caller::Session(_), ..) => None,
    };
    let Some(team) = team else { return Ok(None) };
    let (run, seats) = (db.run_of_team(&team)?, db.seats(&team)?);
    let from = seats.iter().find(|seat| is(seat, from)).map_or(from, |seat| seat.key.as_str());
    let mut named: Vec<_> = seats.iter().filter(|seat| is(seat, to) || (to == EVERYONE && !is(seat, from))).collect();
    if named.is_empty() && to != EVERYONE {
        return Ok(None);
    }
    ensure_open(db, &team)?;
    named.retain(|seat| takes_turns(db, seat.key.as_str()).unwrap_or(false));
    if named.is_empty() {
        return Err(ApiError::new(Code::NotFound, format!("No member that {to:?} names has a session."))
            .next_step("Write to another member, or to `user`."));
    }
    Ok(Some(Addressed { run, from: from.to_owned(), to: named.iter().map(|seat| seat.key.to_string()).collect() }))
}

fn ensure_open(db: &Db, id: &TeamId) -> ApiResult<()> {
    let team = db.team(id)?.record;
    let next_step = "Finish what you are doing, and end your turn.";
    if team.messages >= team.bounds.max_messages_per_run {
        let message = format!("The team has sent all of its {} messages.", team.messages);
        return Err(ApiError::new(Code::LimitExceeded, message).next_step(next_step));
    }
    if !team.status.is_live() || team.status == TeamStatus::ShutdownRequested {
        let bounded = matches!(team.ending, Some(TeamEnding::TurnBound | TeamEnding::TimeBound));
        let message =
            format!("The team takes no more mail: it is {}. {}", team.status, team.reason.unwrap_or_default());
        let code = if bounded { Code::LimitExceeded } else { Code::InvalidState };
        return Err(ApiError::new(code, message.trim_end()).next_step(next_step));
    }
    Ok(())
}

/// Counts a message against the bound of its run's team, if it has one.
pub(in crate::orchestration) fn count_message(tx: &Tx, run: &GraphId) -> ApiResult<()> {
    let Some(id) = tx.run(run)?.record.team else { return Ok(()) };
    ensure_open(tx, &id)?;
    with_team(tx, &id, |team| {
        team.record.messages += 1;
        Ok(())
    })
}
