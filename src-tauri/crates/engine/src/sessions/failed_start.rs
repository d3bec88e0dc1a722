//! Closes a session whose start failed or was cut off, and gives the user their words back.

use coppice_api::chat::TurnStatus;
use coppice_api::drafts::{Draft, FailedStart};
use coppice_api::sessions::StartStage;
use coppice_api::{ApiResult, Event, Problem, SessionKey};
use coppice_store::{TurnState, Tx};

use crate::{Engine, loops};

pub(crate) fn cut_off() -> Problem {
    Problem::new("Coppice stopped while the session was starting.", "Start it again.")
}

pub(crate) fn draft_id(session_key: &str) -> String {
    format!("start:{session_key}")
}

/// Gives the id of the draft that keeps all that was typed for the session, if anything was.
pub(super) fn close(tx: &Tx, key: &SessionKey, stage: StartStage, problem: Problem) -> ApiResult<Option<String>> {
    let stored = tx.stored_session(key)?;
    let (mut texts, mut images) = (Vec::new(), Vec::new());
    for turn in tx.live_turns(key)?.into_iter().chain(tx.queued_turns(key)?) {
        tx.advance_turn(&turn.run_id, TurnState::Ended(TurnStatus::Error), Some(&problem))?;
        texts.push(turn.message);
        images.extend(turn.images);
    }
    // A worker's first message is Coppice's own.
    texts.drain(..usize::from(tx.dispatch_of_worker(key)?.is_some()).min(texts.len()));
    if let Some(task) = loops::start_failed(tx, key, &problem)? {
        texts.insert(0, task.prompt);
        images.extend(task.images);
    }
    if let Some(unsent) = tx.draft(key.as_str())? {
        tx.remove_draft(&unsent.id)?;
        texts.push(unsent.text);
        images.extend(unsent.images);
    }
    texts.retain(|text| !text.is_empty());
    let draft_id = (!texts.is_empty() || !images.is_empty()).then(|| draft_id(key.as_str()));
    if let Some(id) = draft_id.clone() {
        let failed = FailedStart { agent_id: stored.session.agent_id, cwd: stored.chosen_cwd, stage, problem };
        tx.set_draft(Draft { id, text: texts.join("\n\n"), images, failed_start: Some(failed) })?;
    }
    tx.record(Event::SessionClosed { session_key: key.clone() });
    tx.close_tab(key)?;
    tx.erase_session(key)?;
    Ok(draft_id)
}

impl Engine {
    /// What this leaves behind, gc archives later.
    pub(crate) async fn discard_failed_start(&self, key: &SessionKey) {
        if let Err(error) = self.discard_worktrees_of(key).await {
            tracing::warn!(%key, %error, "the worktree of a failed start was kept");
        }
    }
}
