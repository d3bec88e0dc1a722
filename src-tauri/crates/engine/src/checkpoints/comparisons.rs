//! One prompt for several agents, of whose work the user keeps one.

use coppice_api::checkpoints::{ComparisonKept, ComparisonStarted, ComparisonsKeep, ComparisonsStart};
use coppice_api::sessions::SessionsCreate;
use coppice_api::{ApiError, ApiResult, Code, Handle, SessionKey};
use futures_util::FutureExt;
use futures_util::future::join_all;

use crate::Call;
use crate::sessions::messages::check_message;
use crate::sessions::{Role, Seed, live_session, title};

const AGENTS: std::ops::RangeInclusive<usize> = 2..=8;

impl Handle<ComparisonsStart> for Call {
    async fn handle(&self, params: ComparisonsStart) -> ApiResult<ComparisonStarted> {
        let ComparisonsStart { agent_ids, cwd, message, images, worktree_base_ref, permission_mode, draft_id } = params;
        if !AGENTS.contains(&agent_ids.len()) {
            let message = format!("A comparison takes {} to {} agents.", AGENTS.start(), AGENTS.end());
            return Err(ApiError::new(Code::InvalidParams, message).next_step("An agent may be named more than once."));
        }
        check_message(&message, images.as_deref().unwrap_or_default())?;
        let agents = agent_ids.iter().map(|id| self.engine.agent_definition(id)).collect::<ApiResult<Vec<_>>>()?;
        let (id, task) = (format!("cmp_{}", SessionKey::fresh()), title::from_prompt(&message).unwrap_or_default());
        let starts = agents.into_iter().map(|agent| {
            let params = SessionsCreate {
                agent_id: agent.id,
                cwd: cwd.clone(),
                title: Some(format!("{}: {task}", agent.name)),
                message: Some(message.clone()),
                images: images.clone(),
                worktree_base_ref: worktree_base_ref.clone(),
                permission_mode,
                draft_id: draft_id.clone(),
                ..SessionsCreate::default()
            };
            let seed = Seed { comparison: Some(id.clone()), ..Seed::default() };
            self.engine.create_session(params, Role::Offshoot(seed.into())).boxed()
        });
        let (mut sessions, mut failures) = (Vec::new(), Vec::new());
        for started in join_all(starts).await {
            started.map_or_else(|error| failures.push(error), |session| sessions.push(session));
        }
        match failures.first() {
            Some(failure) if sessions.is_empty() => Err(failure.clone()),
            _ => Ok(ComparisonStarted { id, sessions, problems: failures.into_iter().map(Into::into).collect() }),
        }
    }
}

impl Handle<ComparisonsKeep> for Call {
    async fn handle(&self, ComparisonsKeep { session_key: key }: ComparisonsKeep) -> ApiResult<ComparisonKept> {
        let others = self.engine.store.read(move |db| {
            let comparison = live_session(db, &key)?.session.comparison.ok_or_else(|| {
                ApiError::new(Code::InvalidState, "That session is in no comparison.")
                    .next_step("Start one with `coppice compare`.")
            })?;
            let rivals = db.live_sessions()?.into_iter().filter(|other| other.comparison.as_ref() == Some(&comparison));
            Ok(rivals.map(|other| other.key).filter(|other| *other != key).collect::<Vec<_>>())
        });
        let deleted = others.await?;
        for other in &deleted {
            self.engine.delete_session(other).boxed().await?;
        }
        Ok(ComparisonKept { deleted })
    }
}
