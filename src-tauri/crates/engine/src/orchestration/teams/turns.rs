//! Whether a member may take a turn, and what the team has to tell it.

use coppice_api::chat::TurnStatus;
use coppice_api::orchestration::{USER, WorkerState};
use coppice_api::teams::{Member, MemberStatus, Team, TeamStatus};
use coppice_api::{ApiResult, RunId, SessionKey, now};
use coppice_store::orchestration::{StoredTeam, Told};
use coppice_store::{Db, TurnState, Tx};

use super::prompts;
use super::state::{is_paused, leads, live_team_of, with_team};
use crate::orchestration::conductor::turns::step_for;
use crate::orchestration::prompts::RESUMED;
use crate::sessions::messages::quoted;

pub(in crate::orchestration) enum Standing {
    Outsider,
    /// A bound, a pause or the team's status holds it back.
    Waits,
    /// `cued`: the team has something to tell it that is worth a turn.
    Free {
        cued: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    Begin,
    Resume,
    Offer,
    Reminder,
    Finish,
}

pub(super) fn is_running(member: &Member) -> bool {
    member.status == MemberStatus::Running
}

/// The lead takes no place, so it can never keep out those that it waits for.
fn free_places(team: &Team) -> usize {
    let taken = team.members.iter().filter(|member| is_running(member) && !leads(member)).count();
    (team.bounds.max_parallel_members as usize).saturating_sub(taken)
}

fn told(team: &StoredTeam, member: &Member) -> Told {
    team.told.get(&member.name).cloned().unwrap_or_default()
}

fn may_take_turn(db: &Db, team: &Team, member: &Member) -> ApiResult<bool> {
    let open = team.status == TeamStatus::Active || team.stop_by.is_some_and(|end| now() < end);
    let has_place = leads(member) || free_places(team) > 0;
    Ok(open && has_place && member.turns < team.bounds.max_member_turns && !is_paused(db, team)?)
}

/// No more members are woken than there are tasks for them.
fn has_offer(db: &Db, team: &StoredTeam, member: &Member) -> ApiResult<bool> {
    let readied = db.run(&team.record.run)?.readied;
    if told(team, member).offered == readied {
        return Ok(false);
    }
    let mut deciding = 0;
    for other in team.record.members.iter().filter(|other| is_running(other) && told(team, other).offered == readied) {
        deciding += u32::from(!leads(other));
    }
    let ready = db.tasks_ready_for(&team.record.run, &member.name, deciding + 1)?;
    Ok(ready.len() > deciding as usize || ready.iter().any(|(_, kept_for_it)| *kept_for_it))
}

/// Whether nothing more will happen without the lead.
pub(super) fn is_quiet(db: &Db, team: &Team) -> ApiResult<bool> {
    if team.members.iter().any(is_running) || is_merging(db, team)? {
        return Ok(false);
    }
    for member in &team.members {
        let Some(key) = &member.session_key else { continue };
        let asks_user = db.open_questions_from(key.as_str())?.iter().any(|question| question.record.to == USER);
        if asks_user || (!leads(member) && step_for(db, key)?.is_some()) {
            return Ok(false);
        }
    }
    Ok(db.open_gates()?.iter().all(|gate| gate.run != team.run))
}

pub(super) fn is_merging(db: &Db, team: &Team) -> ApiResult<bool> {
    for held in db.attended_dispatches()?.iter().map(|held| &held.record).filter(|held| held.run == team.run) {
        let reported = matches!(held.state, Some(WorkerState::Reported | WorkerState::Merging));
        if reported && db.gates_of_task(&held.task)?.iter().all(|gate| gate.resolution.is_some()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn cue(db: &Db, team: &StoredTeam, member: &Member, key: &SessionKey) -> ApiResult<Option<Cue>> {
    let (told, held) = (told(team, member), db.dispatches_held_by(key.as_str())?.pop());
    if team.record.status == TeamStatus::ShutdownRequested {
        let works = held.is_some_and(|held| held.record.state == Some(WorkerState::Ready));
        return Ok((works && !told.asked_to_finish).then_some(Cue::Finish));
    }
    if leads(member) && told.briefing.is_none() {
        return Ok(Some(Cue::Begin));
    }
    if held.is_some() || member.status == MemberStatus::Errored {
        return Ok(None);
    }
    let last = db.last_sent_turn(key)?.map(|turn| turn.state);
    Ok(match last {
        Some(TurnState::Ended(TurnStatus::Interrupted)) => Some(Cue::Resume),
        _ if !leads(member) => has_offer(db, team, member)?.then_some(Cue::Offer),
        Some(TurnState::Ended(TurnStatus::Ok)) if !team.lead_reminded => {
            is_quiet(db, &team.record)?.then_some(Cue::Reminder)
        }
        _ => None,
    })
}

pub(in crate::orchestration) fn standing(db: &Db, key: &SessionKey) -> ApiResult<Standing> {
    let Some((team, place)) = live_team_of(db, key.as_str())? else { return Ok(Standing::Outsider) };
    let member = &team.record.members[place];
    if !may_take_turn(db, &team.record, member)? {
        return Ok(Standing::Waits);
    }
    Ok(Standing::Free { cued: cue(db, &team, member, key)?.is_some() })
}

/// The members that get a turn now. Those that have waited longest go first, so that two cannot crowd out a third.
pub(super) fn next_up(db: &Db, team: &StoredTeam) -> ApiResult<Vec<SessionKey>> {
    let mut members: Vec<_> = team.record.members.iter().filter(|member| !is_running(member)).collect();
    members.sort_by_key(|member| told(team, member).last_turn_at);
    let (mut chosen, mut places, mut offered) = (Vec::new(), free_places(&team.record), false);
    for member in members {
        let Some(key) = member.session_key.as_ref().filter(|_| leads(member) || places > 0) else { continue };
        if step_for(db, key)?.is_none() {
            continue;
        }
        // One offer at a time, since the next depends on who is deciding by then.
        if cue(db, team, member, key)? == Some(Cue::Offer) && std::mem::replace(&mut offered, true) {
            continue;
        }
        places -= usize::from(!leads(member));
        chosen.push(key.clone());
    }
    Ok(chosen)
}

/// What goes before the rest of a member's next turn, and what goes after it.
pub(in crate::orchestration) fn paragraphs(
    tx: &Tx,
    key: &SessionKey,
    turn: &RunId,
    has_mail: bool,
) -> ApiResult<(Vec<String>, Option<String>)> {
    let Some((team, place)) = live_team_of(tx, key.as_str())? else { return Ok(Default::default()) };
    with_team(tx, &team.record.team_run_id, |team| {
        let member = team.record.members[place].clone();
        let cue = cue(tx, team, &member, key)?.filter(|cue| *cue != Cue::Reminder || !has_mail);
        let (run, told) = (tx.run(&team.record.run)?, team.told.entry(member.name.clone()).or_default());
        let briefed = told.briefing.as_ref().map(|earlier| tx.was_accepted(earlier)).transpose()?;
        let mut before = Vec::new();
        if cue == Some(Cue::Resume) && briefed == Some(true) {
            before.extend([RESUMED.to_owned(), quoted(&prompts::briefing(tx, &team.record, &member)?)]);
        } else if briefed != Some(true) {
            before.extend((cue == Some(Cue::Resume)).then(|| RESUMED.to_owned()));
            before.push(prompts::briefing(tx, &team.record, &member)?);
            told.briefing = Some(turn.clone());
        }
        if leads(&member) {
            team.lead_reminded = cue == Some(Cue::Reminder);
        }
        let after = match cue {
            _ if team.record.status == TeamStatus::ShutdownRequested => {
                told.asked_to_finish = true;
                Some(prompts::finish(&team.record))
            }
            Some(Cue::Offer) => {
                told.offered = run.readied;
                Some(prompts::OFFER.to_owned())
            }
            Some(Cue::Reminder) => Some(prompts::reminder(&run.record)),
            _ => None,
        };
        Ok((before, after))
    })
}
