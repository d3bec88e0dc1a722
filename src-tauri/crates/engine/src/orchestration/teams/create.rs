use std::collections::BTreeMap;
use std::path::Path;

use coppice_api::orchestration::RunStatus;
use coppice_api::sessions::Session;
use coppice_api::teams::{Team, TeamStatus, TeamsCreate};
use coppice_api::{ApiError, ApiResult, Code, Handle, SessionKey, TeamId, now};
use coppice_store::Db;
use coppice_store::orchestration::{Seat, StoredTeam};

use super::state::leads;
use crate::Call;
use crate::sessions::free_session;

fn fit_to_lead(db: &Db, key: &SessionKey, project: &Path) -> ApiResult<Session> {
    Some(free_session(db, key)?).filter(|session| session.project_root == project).ok_or_else(|| {
        ApiError::new(Code::InvalidParams, format!("Session {key} is in another project."))
            .next_step("Choose a lead in the team's project, or leave it out.")
    })
}

impl Handle<TeamsCreate> for Call {
    async fn handle(&self, params: TeamsCreate) -> ApiResult<Team> {
        let TeamsCreate { name, cwd, objective, lead_session_id, permission_mode, base_ref, draft_id } = params;
        let (engine, config) = (&self.engine, self.engine.config()?);
        let source = engine.team_source(&name, Some(&cwd)).await?;
        source.ensure_trusted()?;
        let (roster, bounds) = (source.roster(engine, &config)?, config.teams.bounds());
        if roster.members.len() > bounds.max_members as usize {
            let (count, most) = (roster.members.len(), bounds.max_members);
            return Err(ApiError::new(
                Code::LimitExceeded,
                format!("The team has {count} members, and may have {most}."),
            )
            .next_step("Switch some off with `enabled = false`, or raise max_members under [teams]."));
        }
        let (id, lead_key) = (TeamId::fresh(), lead_session_id.clone().unwrap_or_else(SessionKey::fresh));
        let mut run = self.new_run(objective, &cwd, base_ref, lead_key.to_string()).await?;
        (run.record.team, run.record.status, run.record.running_since) =
            (Some(id.clone()), RunStatus::Running, Some(now()));
        let (root, branch) = (run.record.project_root.clone(), run.record.branch.clone());
        let (members, prompts): (Vec<_>, Vec<_>) = roster.members.into_iter().unzip();
        let mut record = Team {
            team_run_id: id.clone(),
            team_name: source.name,
            scope: source.scope,
            status: TeamStatus::Creating,
            lead_session_id,
            bounds,
            members,
            run: run.record.id.clone(),
            permission_mode: permission_mode.unwrap_or(config.permission_mode),
            messages: 0,
            ending: None,
            reason: None,
            summary: None,
            needs_user: false,
            stop_by: None,
            created_at: now(),
            updated_at: now(),
        };
        let created = engine.settle(move |tx| {
            let given = record.lead_session_id.as_ref().map(|key| fit_to_lead(tx, key, &run.record.project_root));
            if let Some((session, lead)) =
                given.transpose()?.zip(record.members.iter_mut().find(|member| leads(member)))
            {
                (lead.agent, lead.model) = (session.agent_id, session.model);
            }
            let team =
                StoredTeam { record, told: BTreeMap::new(), lead_reminded: false, user_told: false, steered: false };
            tx.save_run(&run)?;
            tx.save_team(&team)?;
            for (member, prompt) in team.record.members.iter().zip(prompts) {
                let key = if leads(member) { lead_key.clone() } else { SessionKey::fresh() };
                let own = team.record.lead_session_id.as_ref() != Some(&key);
                tx.add_seat(&Seat { team: id.clone(), name: member.name.clone(), key, own }, &prompt)?;
            }
            draft_id.map(|id| tx.remove_draft(&id)).transpose()?;
            Ok(team.record)
        });
        let created = created.await;
        if created.is_err() {
            engine.discard_run_branch(&root, &branch).await;
        }
        created
    }
}
