pub mod args;
mod report;
mod watch;

use std::process::ExitCode;

use args::Action;
use coppice_api::loops::*;
use coppice_api::{ApiError, ApiResult};

use crate::Cli;
use crate::follow::Follower;
use crate::names::Among;

impl Cli {
    pub async fn r#loop(&self, mut command: args::Loop) -> ApiResult<ExitCode> {
        let Some(action) = command.action.take() else { return self.start_loop(command).await };
        let (engine, format) = (&self.engine, self.format);
        let one = |result: &OneLoop| report::summary(&result.r#loop);
        match action {
            Action::Ls => format.show(&engine.call(LoopsList::default()).await?, |list| report::list(&list.loops)),
            Action::Show { r#loop, iteration: None } => {
                format.show(&engine.call(LoopsShow { id: self.loop_named(&r#loop).await? }).await?, report::history);
            }
            Action::Show { r#loop, iteration: Some(number) } => {
                let id = self.loop_named(&r#loop).await?;
                format.show(&engine.call(LoopsIteration { id, number }).await?, report::iteration);
            }
            Action::Watch { r#loop } => return self.watch_loop(self.loop_named(&r#loop).await?, None).await,
            Action::Pause { r#loop } => {
                format.show(&engine.call(LoopsPause { id: self.loop_named(&r#loop).await? }).await?, one);
            }
            Action::Resume { r#loop, detach } => {
                let (id, events) = (self.loop_named(&r#loop).await?, engine.subscribe(None).await?);
                let resumed = engine.call(LoopsResume { id }).await?;
                if !detach {
                    return self.watch_loop(resumed.r#loop.id, Some(events)).await;
                }
                format.show(&resumed, one);
            }
            Action::Cancel { r#loop } => {
                format.show(&engine.call(LoopsCancel { id: self.loop_named(&r#loop).await? }).await?, one);
            }
            Action::Rebind { r#loop, session } => {
                let session_key = self.session(&session, Among::Live).await?.key;
                format.show(&engine.call(LoopsRebind { id: self.loop_named(&r#loop).await?, session_key }).await?, one);
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    async fn start_loop(&self, command: args::Loop) -> ApiResult<ExitCode> {
        let args::Loop { run, session, check, verifier, strategy, promise: completion_promise, .. } = command;
        let args::Loop { max_iterations, max_minutes, max_tokens, .. } = command;
        let detach = run.message.detach;
        let (id, events) = if let Some(session) = session {
            let session_key = self.session(&session, Among::Live).await?.key;
            let (prompt, images) = self.compose(&run.message).await?;
            let events = self.engine.subscribe(None).await?;
            let start = LoopsStart {
                session_key,
                prompt,
                images: Some(images),
                draft_id: None,
                max_iterations,
                strategy,
                completion_promise,
                check,
                verifier,
                max_minutes,
                max_tokens,
            };
            (self.engine.call(start).await?.r#loop.id, events)
        } else {
            let (key, mut create) = self.new_session(run).await?;
            create.r#loop = Some(LoopOptions {
                max_iterations,
                strategy,
                completion_promise,
                check,
                verifier,
                max_minutes,
                max_tokens,
            });
            let mut follower = Follower::new(self, key).await?;
            let created =
                follower.during(self.engine.call(create)).await.map_err(|error| self.keeping_prompt(error))?;
            self.format.note(&format!("Working in {}", created.entry.spawned_cwd.display()));
            (created.loop_id.ok_or_else(|| ApiError::runtime("No loop was started."))?, follower.events)
        };
        if detach {
            let r#loop = self.engine.call(LoopsShow { id }).await?.r#loop;
            self.format.show(&OneLoop { r#loop }, |started| started.r#loop.id.to_string());
            return Ok(ExitCode::SUCCESS);
        }
        self.watch_loop(id, Some(events)).await
    }
}
