use coppice_api::sessions::StartStage;
use coppice_api::{ApiResult, SessionKey};
use coppice_store::Tx;

use super::settle::{Outcome, Spared, settle};
use super::{archive, failed_start};

/// Makes the store true again after the last engine, before any call is answered.
/// Gives the sessions whose start was cut off, which may have left a worktree.
pub(crate) fn recover(tx: &Tx) -> ApiResult<Vec<SessionKey>> {
    let mut cut_off = Vec::new();
    for stored in tx.unsettled_sessions()? {
        let key = stored.session.key;
        // A worker that may have had its preamble is resumed, so that its task is not begun twice.
        let resumable = stored.start_stage == Some(StartStage::DispatchInput) && tx.dispatch_of_worker(&key)?.is_some();
        if let Some(stage) = stored.start_stage.filter(|_| !resumable) {
            failed_start::close(tx, &key, stage, failed_start::cut_off())?;
            cut_off.push(key);
        } else {
            tx.update_session(&key, |stored| stored.start_stage = None)?;
            settle(tx, &key, &Outcome::Interrupted, &Spared::default())?;
        }
    }
    // Their restore never reached the worktree.
    archive::mark_deleted(tx, &tx.live_sessions_without_worktree()?)?;
    Ok(cut_off)
}
