//! The sessions that a loop makes: a fresh worker for each iteration of `reset`, and its verifiers.

use coppice_api::sessions::{Session, SessionsCreate};
use coppice_api::{ApiError, ApiResult, Code, SessionKey};
use tokio::sync::oneshot;

use super::driver::Driver;
use crate::sessions::Role;

impl Driver {
    /// `params` says how the child differs from its parent.
    pub async fn start_child(&self, parent: Session, params: SessionsCreate) -> ApiResult<SessionKey> {
        let (id, fence) = (self.stored.record.id.clone(), self.stored.fence);
        let role = Role::LoopChild { id, fence, project_root: parent.project_root };
        let params = SessionsCreate { worktree: Some(false), parent_key: Some(parent.key), ..params };
        let (engine, (reply, created)) = (self.engine.clone(), oneshot::channel());
        // A start must run to its end, to close the session if it fails, and a driver may be dropped at any point.
        self.engine.spawn(async move { drop(reply.send(engine.create_session(params, role).await)) });
        Ok(created.await.map_err(ApiError::runtime)??.key)
    }

    pub async fn start_worker(&self) -> ApiResult<SessionKey> {
        let parent = self.session().await?;
        let params = SessionsCreate {
            agent_id: parent.agent_id.clone(),
            cwd: parent.spawned_cwd.clone(),
            title: Some(parent.title.clone()),
            model: parent.model.clone(),
            permission_mode: Some(parent.permission_mode),
            ..SessionsCreate::default()
        };
        self.start_child(parent, params).await
    }

    /// Archives all but the present worker. Their transcripts stay readable.
    pub async fn dismiss_children(&self) -> ApiResult<()> {
        let id = self.stored.record.id.clone();
        let children = self.engine.store.read(move |db| Ok(db.loop_children(&id)?)).await?;
        for child in children.iter().filter(|child| *child != self.stored.record.worker()) {
            match self.engine.delete_session(child).await {
                Err(error) if error.code != Code::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}
