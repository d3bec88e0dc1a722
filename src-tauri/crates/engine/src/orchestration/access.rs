//! What a session may do. The user may do everything.

use coppice_api::orchestration::*;
use coppice_api::teams::TeamsOwn;
use coppice_api::{ApiError, ApiResult, Code, GraphId, Method};
use coppice_store::Db;

use super::teams::live_team_of;
use crate::server::Caller;

pub(crate) const SESSION_METHODS: &[&str] = &[
    RunCreate::NAME,
    RunShow::NAME,
    TaskCreate::NAME,
    TaskList::NAME,
    TaskClaim::NAME,
    TeamsOwn::NAME,
    DispatchShow::NAME,
    WorkerStart::NAME,
    WorkerProgress::NAME,
    WorkerDone::NAME,
    WorkerStop::NAME,
    WorkerRelease::NAME,
    WorkerAbandon::NAME,
    SendMail::NAME,
    AskQuestion::NAME,
    ReplyToQuestion::NAME,
    MailList::NAME,
    GateCreate::NAME,
];

pub(super) fn forbidden(what: impl Into<String>) -> ApiError {
    ApiError::new(Code::Forbidden, what).next_step("Ask the user to do it.")
}

/// The runs that a handle works in or coordinates, the one that it works in first.
pub(super) fn runs_of(db: &Db, handle: &str) -> ApiResult<Vec<GraphId>> {
    let working = db.dispatches_held_by(handle)?.into_iter().map(|held| held.record.run);
    let in_team = live_team_of(db, handle)?.map(|(team, _)| team.record.run);
    Ok(working.chain(in_team).chain(db.runs_coordinated_by(handle)?).collect())
}

impl Caller {
    /// A session is always itself, and the user may act for anyone.
    pub(super) fn handle(&self, from: Option<String>) -> String {
        match self {
            Self::Session(key) => key.to_string(),
            Self::User => from.unwrap_or_else(|| USER.to_owned()),
        }
    }

    pub(super) fn ensure_in(&self, db: &Db, run: &GraphId) -> ApiResult<()> {
        match self {
            Self::Session(key) if !runs_of(db, key.as_str())?.contains(run) => {
                Err(forbidden(format!("Session {key} has no part in run {run}.")))
            }
            _ => Ok(()),
        }
    }

    /// Workers or runs of a member's own would be outside its team's bounds.
    pub(super) fn ensure_outside_teams(&self, db: &Db) -> ApiResult<()> {
        match self {
            Self::Session(key) if live_team_of(db, key.as_str())?.is_some() => {
                Err(ApiError::new(Code::Forbidden, "A team's member may start no worker and no run.")
                    .next_step("Add a task to the team's run, for a member to claim."))
            }
            _ => Ok(()),
        }
    }

    /// That of the dispatch that it holds, or 0.
    pub(super) fn depth(&self, db: &Db) -> ApiResult<u32> {
        let Self::Session(key) = self else { return Ok(0) };
        Ok(db.dispatches_held_by(key.as_str())?.first().map_or(0, |held| held.record.depth))
    }
}
