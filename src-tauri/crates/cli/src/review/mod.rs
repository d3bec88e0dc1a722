//! Looking at a session's work, and going back on it.

pub mod args;
mod changes;
mod checkpoints;

use args::Review;
use coppice_api::changes::{ChangesReview, ChangesUndoRevert};
use coppice_api::checkpoints::{ChatUndoRewind, ComparisonsKeep, ComparisonsStart, SessionsFork};
use coppice_api::{ApiResult, SessionKey};

use crate::names::{Among, short};
use crate::{Cli, full_path, output};

impl Cli {
    async fn key_of(&self, name: &str) -> ApiResult<SessionKey> {
        Ok(self.session(name, Among::Live).await?.key)
    }

    pub async fn review(&self, command: Review) -> ApiResult<()> {
        let (engine, format) = (&self.engine, self.format);
        match command {
            Review::Diff { session, scope, stat } => self.diff(self.key_of(&session).await?, scope, stat).await?,
            Review::Revert { session, file: Some(file), hunk, scope, .. } => {
                self.revert(self.key_of(&session).await?, scope, file, hunk).await?;
            }
            Review::Revert { session, .. } => {
                let undo = ChangesUndoRevert { session_key: self.key_of(&session).await?, id: None };
                format.show(&engine.call(undo).await?, |_| "The change is back.".to_owned());
            }
            Review::Comment { session, place, words, send } => {
                self.comment(self.key_of(&session).await?, place, words.join(" "), send).await?;
            }
            Review::AskReviewer { session, agent } => {
                let review = ChangesReview { session_key: self.key_of(&session).await?, agent_id: agent, select: None };
                format.show(&engine.call(review).await?, |created| created.key.to_string());
            }
            Review::Turns { session } => self.list_turns(self.key_of(&session).await?).await?,
            Review::Rewind { session, undo: Some(id), .. } => {
                let undo = ChatUndoRewind { session_key: self.key_of(&session).await?, id };
                format.show(&engine.call(undo).await?, |_| "The rewind is undone.".to_owned());
            }
            Review::Rewind { session, turn, keep_files, yes, .. } => {
                self.rewind(self.key_of(&session).await?, turn, !keep_files, yes).await?;
            }
            Review::Fork { session, turn, agent } => {
                let session_key = self.key_of(&session).await?;
                let run_id = self.turn_counted_back(&session_key, turn).await?;
                let fork = SessionsFork { session_key, run_id, agent_id: agent, select: None };
                format.show(&engine.call(fork).await?, |created| created.key.to_string());
            }
            Review::Compare { words, agent, cwd, mode } => {
                let start = ComparisonsStart {
                    agent_ids: agent,
                    cwd: full_path(cwd)?,
                    message: words.join(" "),
                    images: None,
                    worktree_base_ref: None,
                    permission_mode: mode,
                    draft_id: None,
                };
                format.show(&engine.call(start).await?, |started| {
                    started.problems.iter().for_each(output::problem);
                    started.sessions.iter().map(|session| format!("{}\n", session.key)).collect()
                });
            }
            Review::Keep { session } => {
                let kept = engine.call(ComparisonsKeep { session_key: self.key_of(&session).await? }).await?;
                format.show(&kept, |kept| {
                    kept.deleted
                        .iter()
                        .map(|key| format!("Deleted {0}. Undo with `coppice restore {0}`.\n", short(key)))
                        .collect()
                });
            }
        }
        Ok(())
    }
}
