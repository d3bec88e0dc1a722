//! Each turn is preceded by a record of the files and of the conversation, which a rewind or a fork starts from.

mod comparisons;
mod fork;
mod rewind;

use coppice_api::checkpoints::{ChatCheckpoints, CheckpointedTurn, Checkpoints, Recording, Rewind};
use coppice_api::sessions::Session;
use coppice_api::{ApiError, ApiResult, Code, Handle, RunId, SessionKey};
use coppice_store::checkpoints::{Bookmark, Resumption, TurnCheckpoint};
use coppice_store::{Db, StoredSession};
pub(crate) use rewind::recover;

use crate::sessions::title;
use crate::{Call, Engine};

const MOST_LISTED: u32 = 200;

pub(crate) fn checkpoint_of(db: &Db, key: &SessionKey, run_id: &RunId) -> ApiResult<TurnCheckpoint> {
    db.turn(run_id)?;
    db.checkpoint(key, run_id)?.ok_or_else(|| {
        let why = "It is not in this transcript, or its message was added to a turn under way.";
        ApiError::new(Code::NotFound, format!("That turn has no checkpoint. {why}"))
            .next_step("Choose one of those that `coppice turns` lists.")
    })
}

pub(crate) fn recorded(files: Result<Recording, String>) -> ApiResult<Recording> {
    files.map_err(|why| {
        ApiError::new(Code::InvalidState, format!("The files were not recorded before that turn. {why}"))
            .next_step("Its conversation alone can be rewound, with `coppice rewind --keep-files`.")
    })
}

pub(crate) fn bookmark(stored: &StoredSession) -> Bookmark {
    Bookmark { conversation: stored.conversation.clone(), thread: stored.thread.clone() }
}

/// The agent's conversation goes on past the bookmark, so it cannot be resumed as it is.
fn branch_off(mut bookmark: Bookmark) -> Bookmark {
    if bookmark.conversation.is_some() && bookmark.thread.resumption == Resumption::Whole {
        bookmark.thread.resumption = if bookmark.thread.mark.is_some() { Resumption::Cut } else { Resumption::Recap };
    }
    bookmark
}

fn gist(message: &str) -> String {
    title::from_prompt(message).unwrap_or_default()
}

impl Engine {
    pub(crate) async fn record_files(&self, session: &Session) -> ApiResult<Recording> {
        self.files_at(&self.site_of(session).await?).await
    }

    /// Records the files as a turn left them, so that the user's later edits are not put down to it.
    pub(crate) async fn close_checkpoint(&self, key: SessionKey, run_id: RunId) -> ApiResult<()> {
        let own = key.clone();
        let after = self.record_files(&self.store.read(move |db| Ok(db.session(&own)?)).await?).await?;
        let closed = self.store.write_unsynced(move |tx| {
            let is_latest = tx.latest_checkpoints(&key, 1)?.pop().is_some_and(|latest| latest.run_id == run_id);
            if is_latest && !tx.sessions_being_rewound()?.contains(&key) {
                tx.close_checkpoint(&run_id, &after)?;
            }
            Ok(())
        });
        closed.await
    }
}

impl Handle<ChatCheckpoints> for Call {
    async fn handle(&self, ChatCheckpoints { session_key: key }: ChatCheckpoints) -> ApiResult<Checkpoints> {
        let listed = self.engine.store.read(move |db| {
            db.session(&key)?;
            let turn =
                |TurnCheckpoint { run_id, .. }| Ok(CheckpointedTurn { gist: gist(&db.turn(&run_id)?.message), run_id });
            Ok(Checkpoints {
                turns: db
                    .latest_checkpoints(&key, MOST_LISTED)?
                    .into_iter()
                    .rev()
                    .map(turn)
                    .collect::<ApiResult<_>>()?,
                rewinds: db
                    .rewinds(&key)?
                    .into_iter()
                    .map(|(id, saved)| Rewind { id, at: saved.at, gist: saved.gist })
                    .collect(),
            })
        });
        listed.await
    }
}
