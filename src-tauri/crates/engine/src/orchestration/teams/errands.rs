//! What the conductor does for a team as a whole.

use coppice_api::notices::Variant;
use coppice_api::orchestration::RunStatus;
use coppice_api::teams::{MemberStatus, Team, TeamEnding, TeamStatus};
use coppice_api::{ApiResult, Millis, SessionKey, TeamId, now};
use coppice_store::orchestration::StoredTeam;
use coppice_store::{Db, Tx};
use futures_util::FutureExt;
use futures_util::future::try_join_all;

use super::prompts;
use super::state::{is_paused, leads, readable_team, tell_user, transition, wind_down, with_team};
use super::turns::{is_merging, is_quiet, is_running, next_up};
use crate::orchestration::graph::with_run;
use crate::sessions::messages::new_turn;
use crate::{Engine, fail_point};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::orchestration) enum Errand {
    Staff,
    WindDown(TeamEnding),
    CallUser,
    AskToFinish,
    Finish,
    ClearAway,
}

#[derive(Default)]
pub(in crate::orchestration) struct Outlook {
    pub errand: Option<Errand>,
    pub members: Vec<SessionKey>,
    /// Those among them that get a turn now.
    pub next_up: Vec<SessionKey>,
    pub look_again_in: Option<Millis>,
}

fn bound_reached(team: &Team, time_left: Millis) -> Option<TeamEnding> {
    let bounds = team.bounds;
    let out_of_turns = team.members.iter().any(|member| member.turns >= bounds.max_member_turns && !is_running(member));
    match time_left {
        _ if team.messages >= bounds.max_messages_per_run => Some(TeamEnding::MessageBound),
        _ if out_of_turns => Some(TeamEnding::TurnBound),
        ..=0 => Some(TeamEnding::TimeBound),
        _ => None,
    }
}

pub(in crate::orchestration) fn outlook(db: &Db, id: &TeamId) -> ApiResult<Outlook> {
    let Some(team) = readable_team(db, id)? else { return Ok(Outlook::default()) };
    let record = &team.record;
    let members = record.members.iter().filter_map(|member| member.session_key.clone()).collect();
    let mut outlook = Outlook { members, ..Outlook::default() };
    outlook.errand = match record.status {
        TeamStatus::Deleting => Some(Errand::ClearAway),
        TeamStatus::Creating => (!is_paused(db, record)?).then_some(Errand::Staff),
        TeamStatus::Active if !is_paused(db, record)? => {
            let allowed = (record.bounds.max_wall_clock_minutes * 60_000.0) as Millis;
            let left = allowed.saturating_sub(db.run(&record.run)?.record.elapsed_ms());
            if let Some(bound) = bound_reached(record, left) {
                return Ok(Outlook { errand: Some(Errand::WindDown(bound)), ..outlook });
            }
            (outlook.next_up, outlook.look_again_in) = (next_up(db, &team)?, Some(left));
            (!record.needs_user && outlook.next_up.is_empty() && is_quiet(db, record)?).then_some(Errand::CallUser)
        }
        TeamStatus::ShutdownRequested => {
            let grace_left = record.stop_by.map(|end| end - now()).filter(|left| *left > 0);
            (outlook.next_up, outlook.look_again_in) = (next_up(db, &team)?, grace_left);
            match record.members.iter().any(is_running) {
                true if grace_left.is_none() => Some(Errand::Finish),
                true => (!team.steered).then_some(Errand::AskToFinish),
                false => (outlook.next_up.is_empty() && !awaits_merge(db, record)?).then_some(Errand::Finish),
            }
        }
        _ => None,
    };
    Ok(outlook)
}

/// Work that was reported in time is merged, however long its check takes.
fn awaits_merge(db: &Db, team: &Team) -> ApiResult<bool> {
    Ok(!is_paused(db, team)? && is_merging(db, team)?)
}

fn finish(tx: &Tx, team: &mut StoredTeam) -> ApiResult<()> {
    transition(team, TeamStatus::Finished)?;
    let done = team.record.ending == Some(TeamEnding::Done);
    for member in &mut team.record.members {
        member.status = match member.status {
            _ if member.problem.is_some() => MemberStatus::Errored,
            _ if done => MemberStatus::Completed,
            _ => MemberStatus::ShutdownApproved,
        };
    }
    team.record.stop_by = None;
    let run = with_run(tx, &team.record.run, |graph| {
        graph.close(if done { RunStatus::Completed } else { RunStatus::Cancelled })?;
        Ok(graph.run.record.clone())
    })?;
    let (reason, counts) = (team.record.reason.as_deref().unwrap_or_default(), run.counts);
    let message = format!("{reason} {} of {} tasks are on {}.", counts.completed, counts.total(), run.branch);
    let whole = done && counts.completed == counts.total();
    tell_user(tx, &team.record, if whole { Variant::Success } else { Variant::Warning }, "Team finished", message)
}

impl Engine {
    pub(in crate::orchestration) fn shutdown_grace(&self) -> Millis {
        Millis::from(self.config().unwrap_or_default().teams.shutdown_grace_seconds) * 1000
    }

    pub(in crate::orchestration) async fn run_errand(&self, id: TeamId, errand: Errand) -> ApiResult<()> {
        match errand {
            Errand::ClearAway => self.clear_away(id).await.map(drop),
            Errand::WindDown(bound) => {
                let grace = self.shutdown_grace();
                self.if_still_due(id, errand, move |tx, team| wind_down(tx, team, bound, grace)).await.map(drop)
            }
            Errand::CallUser => self.if_still_due(id, errand, call_user).await.map(drop),
            Errand::Staff => match self.if_still_due(id, errand, |_, _| Ok(())).await? {
                Some(team) => self.staff(team).await,
                None => Ok(()),
            },
            Errand::AskToFinish => self.ask_to_finish(id).await,
            Errand::Finish => self.finish_team(id).await,
        }
    }

    /// Gives the team as `change` leaves it.
    async fn if_still_due(
        &self,
        id: TeamId,
        errand: Errand,
        change: impl FnOnce(&Tx, &mut StoredTeam) -> ApiResult<()> + Send + 'static,
    ) -> ApiResult<Option<StoredTeam>> {
        let changed = self.store.write_unsynced(move |tx| {
            if tx.run_of_team(&id).is_err() || outlook(tx, &id)?.errand != Some(errand) {
                return Ok(None);
            }
            with_team(tx, &id, |team| change(tx, team).map(|()| Some(team.clone())))
        });
        changed.await.inspect(|_| self.stir())
    }

    /// Within the turn, where the agent can be steered. One that cannot is told in its next, if it holds a task.
    async fn ask_to_finish(&self, id: TeamId) -> ApiResult<()> {
        let marked = self.if_still_due(id, Errand::AskToFinish, |_, team| {
            team.steered = true;
            Ok(())
        });
        let Some(StoredTeam { record: team, .. }) = marked.await? else { return Ok(()) };
        let has_reported = team.summary.is_some();
        for member in team.members.iter().filter(|member| is_running(member) && !(leads(member) && has_reported)) {
            let Some(key) = &member.session_key else { continue };
            let turn = new_turn(key, prompts::finish(&team), Vec::new(), false)?;
            self.with_host(key, |host| host.steer(turn).boxed()).await?;
        }
        Ok(())
    }

    async fn finish_team(&self, id: TeamId) -> ApiResult<()> {
        let Some(team) = self.if_still_due(id.clone(), Errand::Finish, |_, _| Ok(())).await? else { return Ok(()) };
        let known = id.clone();
        let seats = self.store.read(move |db| Ok(db.seats(&known)?)).await?;
        let late: Vec<_> = team.record.members.into_iter().filter(is_running).map(|member| member.name).collect();
        // A lead that is the user's own session keeps its agent, unless that is still in a turn.
        let stopped = seats.iter().filter(|seat| seat.own || late.contains(&seat.name));
        try_join_all(stopped.map(|seat| self.with_host(&seat.key, |host| host.stop().boxed()))).await?;
        fail_point("team.stopped");
        let finished = self.settle(move |tx| {
            with_team(tx, &id, |team| {
                if team.record.status != TeamStatus::ShutdownRequested {
                    return Ok(());
                }
                for member in team.record.members.iter_mut().filter(|member| late.contains(&member.name)) {
                    member.problem = Some("It had not finished when the grace period ended, and was stopped.".into());
                    member.status = MemberStatus::Errored;
                }
                if awaits_merge(tx, &team.record)? { Ok(()) } else { finish(tx, team) }
            })
        });
        finished.await
    }
}

fn call_user(tx: &Tx, team: &mut StoredTeam) -> ApiResult<()> {
    team.record.needs_user = true;
    if std::mem::replace(&mut team.user_told, true) {
        return Ok(());
    }
    let message = "Nobody is working, and the lead has not reported. Write to it, or stop the team.".to_owned();
    tell_user(tx, &team.record, Variant::Warning, "A team needs you", message)
}
