//! Reads what there is to do. Doing a chore always takes it off the agenda, so the conductor comes to rest.

use std::time::Duration;

use coppice_api::orchestration::{RunStatus, WorkerState};
use coppice_api::sessions::SessionStatus;
use coppice_api::{ApiResult, DispatchId, GraphId, LoopId, Millis, SessionKey, TeamId, now};
use coppice_store::Db;
use coppice_store::orchestration::StoredDispatch;

use super::turns;
use crate::orchestration::runs::{Budget, budget};
use crate::orchestration::teams::{Errand, Outlook, outlook};

/// How long a worker that has reported may go on talking before its work is taken as it stands.
const CLOSING_WORDS: Millis = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Chore {
    Schedule(GraphId),
    /// Give an idle session its next turn, or draw the consequence of its last.
    Tend(SessionKey),
    /// A stalled worker is in a turn again.
    Revive(DispatchId),
    CutShort(SessionKey),
    /// Stop the worker of a paused run.
    Halt(DispatchId),
    Merge(DispatchId),
    CleanUp(DispatchId),
    /// It lasts for as long as the loop runs.
    Loop(LoopId),
    Team(TeamId, Errand),
}

#[derive(Default)]
pub(super) struct Agenda {
    pub chores: Vec<Chore>,
    /// Runs that would start a task if the machine had room.
    pub wanting: Vec<GraphId>,
    pub live_workers: u32,
    pub unattended_work: bool,
    pub look_again_in: Option<Duration>,
}

impl Agenda {
    pub fn read(db: &Db) -> ApiResult<Self> {
        let mut agenda = Self::default();
        for dispatch in db.attended_dispatches()? {
            agenda.live_workers += u32::from(dispatch.own_session && dispatch.record.state.is_some());
            let chore = agenda.chore_for(db, &dispatch)?;
            agenda.chores.extend(chore);
        }
        let mut mailed = db.sessions_with_mail()?;
        for id in db.attended_teams()? {
            let Outlook { errand, members, next_up, look_again_in } = outlook(db, &id)?;
            // A team decides whose turn it is.
            mailed.retain(|key| !members.contains(key));
            agenda.chores.retain(|chore| !matches!(chore, Chore::Tend(key) if members.contains(key)));
            agenda
                .chores
                .extend(next_up.into_iter().map(Chore::Tend).chain(errand.map(|errand| Chore::Team(id, errand))));
            look_again_in.into_iter().for_each(|millis| agenda.look_again_after(millis));
        }
        for key in mailed {
            if turns::step_for(db, &key)?.is_some() {
                agenda.chores.push(Chore::Tend(key));
            }
        }
        for (id, active) in db.attended_loops()? {
            agenda.unattended_work |= active;
            agenda.chores.push(Chore::Loop(id));
        }
        for run in db.runs_that_are(RunStatus::Running)? {
            agenda.unattended_work = true;
            let (id, counts) = (run.record.id.clone(), run.record.counts);
            let has_place =
                run.record.schedule.as_ref().is_some_and(|schedule| counts.dispatched < schedule.max_parallel);
            match budget(db, &run)? {
                Budget::UsedUp(_) => agenda.chores.push(Chore::Schedule(id)),
                Budget::Left(millis) => {
                    agenda.look_again_after(millis);
                    agenda.wanting.extend((has_place && counts.ready > 0).then_some(id));
                }
            }
        }
        Ok(agenda)
    }

    pub fn chores(&self, max_workers: impl FnOnce() -> u32) -> impl Iterator<Item = Chore> {
        let has_room = !self.wanting.is_empty() && self.live_workers < max_workers();
        self.chores.iter().cloned().chain(self.wanting.iter().filter(move |_| has_room).cloned().map(Chore::Schedule))
    }

    fn look_again_after(&mut self, millis: Millis) {
        let wait = Duration::from_millis(millis.unsigned_abs());
        self.look_again_in = Some(self.look_again_in.map_or(wait, |sooner| sooner.min(wait)));
    }

    fn chore_for(&mut self, db: &Db, dispatch: &StoredDispatch) -> ApiResult<Option<Chore>> {
        let id = dispatch.record.id.clone();
        let state = match dispatch.record.state {
            None => return Ok(Some(Chore::CleanUp(id))),
            Some(WorkerState::Starting | WorkerState::OutcomeUnknown) => return Ok(None),
            Some(state) => state,
        };
        if db.run(&dispatch.record.run)?.record.status == RunStatus::Paused {
            return Ok((dispatch.own_session && !dispatch.halted).then_some(Chore::Halt(id)));
        }
        let Some(key) = dispatch.record.session_key.clone().filter(|_| state != WorkerState::Merging) else {
            return Ok(may_merge(db, dispatch)?.then_some(Chore::Merge(id)));
        };
        let in_turn = db
            .session(&key)
            .is_ok_and(|session| matches!(session.status, SessionStatus::Working | SessionStatus::Waiting));
        Ok(match (state, &dispatch.report) {
            (WorkerState::Stalled, _) if in_turn => Some(Chore::Revive(id)),
            (WorkerState::Reported, Some(report)) if in_turn && dispatch.own_session => {
                let same_turn = db.live_turns(&key)?.iter().any(|turn| Some(&turn.run_id) == report.turn.as_ref());
                let left = report.at + CLOSING_WORDS - now();
                if same_turn && left > 0 {
                    self.look_again_after(left);
                }
                (same_turn && left <= 0).then_some(Chore::CutShort(key))
            }
            _ if in_turn => None,
            _ if turns::step_for(db, &key)?.is_some() => Some(Chore::Tend(key)),
            _ => (state == WorkerState::Reported && may_merge(db, dispatch)?).then_some(Chore::Merge(id)),
        })
    }
}

fn may_merge(db: &Db, dispatch: &StoredDispatch) -> ApiResult<bool> {
    Ok(db.gates_of_task(&dispatch.record.task)?.iter().all(|gate| gate.resolution.is_some()))
}
