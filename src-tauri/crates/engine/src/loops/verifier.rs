//! A second agent judges the work, in a throwaway copy from which it cannot change it.

use std::path::PathBuf;
use std::time::Duration;

use coppice_api::chat::TurnStatus;
use coppice_api::loops::{LoopStatus, Verdict};
use coppice_api::sessions::{PermissionMode, SessionsCreate};
use coppice_api::{ApiError, ApiResult, Code, ImageId, SessionKey};
use futures_util::FutureExt;

use super::driver::{Driver, Halt, Step, delete, explained, within_tokens};
use super::promise::{VERIFIED, closes_with};
use super::prompts;
use crate::host::{Delivery, Placing};
use crate::sessions::messages::{new_turn, tail};

const RETRY_PAUSE: Duration = Duration::from_secs(1);
const MOST_REMINDERS: u32 = 3;

impl Driver {
    pub fn copy_folder(&self) -> PathBuf {
        self.folder().join("copy")
    }

    /// A verifier that breaks down says nothing about the work, so it is tried again, and then the user is asked.
    pub async fn ask_verifier(&mut self, agent: &str) -> Step<Verdict> {
        if let Ok(verdict) = self.try_verifier(agent).await? {
            return Ok(verdict);
        }
        tokio::time::sleep(RETRY_PAUSE).await;
        self.try_verifier(agent).await?.map_err(|error| {
            Halt(LoopStatus::Paused, format!("The verifier gave no verdict. {}", explained(error.into())))
        })
    }

    async fn try_verifier(&mut self, agent: &str) -> Step<ApiResult<Verdict>> {
        self.reload().await?;
        within_tokens(&self.stored.record)?;
        let verdict = self.hear_verifier(agent).boxed().await;
        self.dismiss_children().await?;
        delete(self.copy_folder()).await?;
        Ok(verdict)
    }

    async fn hear_verifier(&mut self, agent: &str) -> ApiResult<Verdict> {
        let (files, copy) = (self.record_files().await?, self.copy_folder());
        self.site().await?.recorder.copy_to(&files.tree, &copy).await?;
        let changes = match self.stored.origin.clone() {
            Some(origin) => self.changes(&origin, &files.tree).await.ok(),
            None => None,
        };
        let (id, parent) = (self.stored.record.id.clone(), self.session().await?);
        let task = self.engine.store.read(move |db| Ok(db.loop_task(&id)?)).await?;
        let text = prompts::for_verifier(&self.stored.record, &task.prompt, changes.as_ref());
        let params = SessionsCreate {
            agent_id: agent.to_owned(),
            cwd: copy,
            title: Some(format!("Verifying iteration {}", self.stored.record.iteration)),
            permission_mode: Some(parent.permission_mode.clamp(PermissionMode::Ask, PermissionMode::Edit)),
            ..SessionsCreate::default()
        };
        let key = self.start_child(parent, params).await?;
        let mut said = self.put_to(&key, text, task.images).await?;
        // Some agents end their turn as soon as a request is refused.
        for _ in 0..MOST_REMINDERS {
            if said.is_none() {
                said = self.put_to(&key, prompts::VERDICT_WANTED.to_owned(), Vec::new()).await?;
            }
        }
        let said = said.ok_or_else(|| no_verdict("It kept ending its turn without a word."))?;
        Ok(Verdict { session_key: key, verified: closes_with(&said, VERIFIED), text: tail(&said).to_owned() })
    }

    /// Gives the message with which the verifier ends its turn, if it ends with one.
    async fn put_to(&self, key: &SessionKey, text: String, images: Vec<ImageId>) -> ApiResult<Option<String>> {
        let turn = new_turn(key, text, images, false)?;
        let delivery = Delivery { turn, placing: Placing::First, idempotency_key: None, draft_id: None };
        let sent = self.engine.with_host(key, |host| host.deliver(delivery).boxed()).await?;
        let ended = self.engine.turn_end(sent.run_id).await?;
        if ended.status != TurnStatus::Ok {
            let failed = ended.problem.map(|problem| problem.into_error(Code::InvalidState));
            return Err(failed.unwrap_or_else(|| no_verdict("Its turn was stopped.")));
        }
        let key = key.clone();
        self.engine
            .store
            .read(move |db| Ok(if db.ends_with_tool(&key)? { None } else { db.final_message(&key)? }))
            .await
    }
}

fn no_verdict(why: &str) -> ApiError {
    ApiError::new(Code::InvalidState, why).next_step("Resume the loop to ask again.")
}
