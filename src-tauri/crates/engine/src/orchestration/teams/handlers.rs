use coppice_api::orchestration::Run;
use coppice_api::teams::*;
use coppice_api::{ApiError, ApiResult, Code, Handle};

use super::staffing::activate;
use super::state::{ensure_may_become, is_paused, leads, live_team_of, shown, wind_down, with_team};
use crate::Call;
use crate::orchestration::graph::with_run;

impl Handle<TeamsGet> for Call {
    async fn handle(&self, TeamsGet { team_run_id }: TeamsGet) -> ApiResult<Team> {
        self.engine.store.read(move |db| shown(db, &team_run_id)).await
    }
}

pub(super) fn not_a_member(handle: &str) -> ApiError {
    ApiError::new(Code::Forbidden, format!("{handle} is not a member of a live team."))
        .next_step("Ask the user to start one, with `coppice team start`.")
}

impl Handle<TeamsOwn> for Call {
    async fn handle(&self, _: TeamsOwn) -> ApiResult<OwnTeam> {
        let handle = self.caller.handle(None);
        let own = self.engine.store.read(move |db| {
            let (team, place) = live_team_of(db, &handle)?.ok_or_else(|| not_a_member(&handle))?;
            let (Run { objective, branch, .. }, team) =
                (db.run(&team.record.run)?.record, shown(db, &team.record.team_run_id)?);
            Ok(OwnTeam { you: team.members[place].name.clone(), objective, branch, team })
        });
        own.await
    }
}

impl Handle<TeamsShutdown> for Call {
    async fn handle(&self, TeamsShutdown { team_run_id: id }: TeamsShutdown) -> ApiResult<Team> {
        let grace = self.engine.shutdown_grace();
        let requested = self.engine.settle(move |tx| {
            with_team(tx, &id, |team| wind_down(tx, team, TeamEnding::Shutdown, grace))?;
            shown(tx, &id)
        });
        requested.await
    }
}

impl Handle<TeamsResume> for Call {
    async fn handle(&self, TeamsResume { team_run_id: id }: TeamsResume) -> ApiResult<Team> {
        let known = id.clone();
        let team = self.engine.store.read(move |db| Ok(db.team(&known)?.record)).await?;
        let orphaned = team.status == TeamStatus::Orphaned;
        if let Some(lead) = team.members.iter().position(leads).filter(|_| orphaned) {
            self.engine.start_member(&id, lead).await?;
        }
        let resumed = self.engine.settle(move |tx| {
            with_team(tx, &id, |team| {
                match team.record.status {
                    TeamStatus::Orphaned if orphaned => activate(tx, team)?,
                    TeamStatus::Creating => {}
                    TeamStatus::Active if is_paused(tx, &team.record)? => {}
                    _ => ensure_may_become(&team.record, TeamStatus::Active)?,
                }
                let has_lead = team.record.status != TeamStatus::Orphaned;
                with_run(tx, &team.record.run, |graph| if has_lead { graph.resume() } else { Ok(()) })
            })?;
            shown(tx, &id)
        });
        resumed.await
    }
}
