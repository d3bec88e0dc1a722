//! Checks what a loop is asked to do, and stores it.

use std::path::Path;

use coppice_api::loops::{Loop, LoopOptions, LoopStatus};
use coppice_api::orchestration::Spent;
use coppice_api::sessions::Session;
use coppice_api::{ApiError, ApiResult, Code, LoopId, now};
use coppice_store::Tx;
use coppice_store::loops::{LoopTask, Message, Stage, StoredLoop, Tally};

use super::status::open_iteration;
use crate::Engine;
use crate::doctor::how_to_get;
use crate::drafts::require_images;
use crate::sessions::messages::{check_message, check_text};
use crate::sessions::{free_session, title};

const DEFAULT_ITERATIONS: u32 = 100;
const DEFAULT_ITERATIONS_WITH_VERIFIER: u32 = 500;
const DEFAULT_MINUTES: f64 = 480.0;
const LONGEST_PROMISE: usize = 200;

pub(crate) struct NewLoop {
    stored: StoredLoop,
    task: LoopTask,
}

impl NewLoop {
    pub fn id(&self) -> LoopId {
        self.stored.record.id.clone()
    }

    pub fn record(self, tx: &Tx) -> ApiResult<Loop> {
        free_session(tx, &self.stored.record.session_key)?;
        require_images(tx, &self.task.images)?;
        tx.add_loop(&self.stored, &self.task)?;
        open_iteration(tx, &self.stored.record)?;
        Ok(self.stored.record)
    }
}

fn promise_word(chosen: Option<String>) -> ApiResult<String> {
    let word = chosen.as_deref().unwrap_or("DONE").trim();
    if word.is_empty() || word.len() > LONGEST_PROMISE || word.contains(['<', '>', '\n', '\r']) {
        let rule = format!("completionPromise must be one line of at most {LONGEST_PROMISE} bytes, with no < or >.");
        return Err(ApiError::new(Code::InvalidParams, rule).next_step("Give the word alone, such as DONE."));
    }
    Ok(word.to_owned())
}

impl Engine {
    pub(crate) async fn plan_loop(
        &self,
        session: &Session,
        task: LoopTask,
        options: LoopOptions,
    ) -> ApiResult<NewLoop> {
        check_text("prompt", &task.prompt)?;
        check_message(&task.prompt, &task.images)?;
        let max_minutes = options.max_minutes.unwrap_or(DEFAULT_MINUTES);
        if options.max_iterations == Some(0) || max_minutes <= 0.0 || options.max_tokens == Some(0) {
            let rule = "maxIterations, maxMinutes and maxTokens must be above zero.";
            return Err(ApiError::new(Code::InvalidParams, rule).next_step("Leave one out for its default."));
        }
        self.config()?;
        let projects_check = options.check.is_none();
        let check = self.chosen_check(&session.project_root, options.check).await?;
        let verifier = match options.verifier {
            Some(agent) => Some(self.installed_agent(&agent).await?),
            None => None,
        };
        let usual_iterations = if verifier.is_some() { DEFAULT_ITERATIONS_WITH_VERIFIER } else { DEFAULT_ITERATIONS };
        let record = Loop {
            id: LoopId::fresh(),
            session_key: session.key.clone(),
            worker_key: None,
            title: title::from_prompt(&task.prompt).unwrap_or_default(),
            iteration: 1,
            status: LoopStatus::Running,
            reason: None,
            needs_user: false,
            strategy: options.strategy.unwrap_or_default(),
            completion_promise: promise_word(options.completion_promise)?,
            unverified: check.is_none() && verifier.is_none(),
            check,
            verifier,
            max_iterations: options.max_iterations.unwrap_or(usual_iterations),
            max_minutes,
            max_tokens: options.max_tokens,
            active_ms: 0,
            running_since: Some(now()),
            spent: Spent::default(),
            created_at: now(),
        };
        let stored = StoredLoop {
            record,
            fence: 0,
            stage: Stage::Due(Message::default()),
            turn: None,
            seen: None,
            excused: None,
            origin: None,
            opening: Tally::default(),
            closing: None,
            projects_check,
            tidy_due: false,
            changed_at: now(),
        };
        Ok(NewLoop { stored, task })
    }

    async fn chosen_check(&self, root: &Path, chosen: Option<String>) -> ApiResult<Option<String>> {
        if let Some(check) = chosen {
            let check = Some(check.replace("\r\n", "\n").trim().to_owned()).filter(|check| !check.is_empty());
            return check.iter().try_for_each(|check| check_text("check", check)).map(|()| check);
        }
        let commands = self.project_commands(root).await?;
        if commands.check.is_some() && !commands.trusted {
            return Err(ApiError::new(Code::Untrusted, "The project's check is new or has changed.")
                .next_step("Read it and trust the project, with `coppice trust`.")
                .next_step("Or give the loop a check of your own."));
        }
        Ok(commands.check)
    }

    /// Better refused now than after hours of work.
    async fn installed_agent(&self, id: &str) -> ApiResult<String> {
        let agent = self.agent_definition(id)?;
        if self.runner().which(&agent.command[0]).await.is_none() {
            let missing = format!("The verifier, {}, is not installed.", agent.name);
            return Err(
                ApiError::new(Code::NotFound, missing).next_step(how_to_get(&agent.id, agent.package.is_some()))
            );
        }
        Ok(agent.id)
    }
}
