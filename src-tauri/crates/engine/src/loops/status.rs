//! The changes of status, and what the user is told of them.

use coppice_api::loops::{Findings, Iteration, IterationDetails, IterationOutcome, Loop, LoopStatus};
use coppice_api::notices::{Notice, NoticeAction, Variant};
use coppice_api::orchestration::Spent;
use coppice_api::{ApiError, ApiResult, Code, LoopId, Problem, now};
use coppice_store::loops::StoredLoop;
use coppice_store::{Db, NewItem, Tx};

use crate::sessions::settle::call_attention;

/// The loop, if nobody has stopped, resumed or rebound it since it had this fence.
pub(crate) fn fenced(db: &Db, id: &LoopId, fence: u32) -> ApiResult<StoredLoop> {
    Some(db.stored_loop(id)?)
        .filter(|stored| stored.fence == fence)
        .ok_or_else(|| ApiError::new(Code::InvalidState, "The loop has changed meanwhile."))
}

pub(super) fn live(db: &Db, id: &LoopId) -> ApiResult<StoredLoop> {
    let stored = db.stored_loop(id)?;
    if stored.record.status.is_live() {
        return Ok(stored);
    }
    Err(ApiError::new(Code::InvalidState, format!("Loop {id} has ended: it is {}.", stored.record.status))
        .next_step("Start another, with `coppice loop --session`."))
}

/// Pauses or ends the loop. The caller saves it.
pub(super) fn stop(tx: &Tx, stored: &mut StoredLoop, status: LoopStatus, reason: Option<String>) -> ApiResult<()> {
    let record = &mut stored.record;
    (record.active_ms, record.running_since) = (record.elapsed_ms(), None);
    (record.status, record.reason, record.needs_user) = (status, reason, false);
    (stored.fence, stored.tidy_due) = (stored.fence + 1, true);
    if !status.is_live() {
        stored.record.worker_key = None;
        close_iteration(tx, stored, IterationOutcome::Stopped)?;
    }
    Ok(())
}

pub(super) fn open_iteration(tx: &Tx, record: &Loop) -> ApiResult<()> {
    let iteration = Iteration {
        number: record.iteration,
        session_key: record.worker().clone(),
        started_at: now(),
        ended_at: None,
        outcome: None,
        files: 0,
        added: 0,
        removed: 0,
        spent: Spent::default(),
    };
    Ok(tx.save_iteration(&record.id, iteration, &Findings::default())?)
}

pub(super) fn spent_in_iteration(stored: &StoredLoop) -> Spent {
    let (total, before) = (stored.record.spent, stored.opening.spent);
    Spent {
        tokens: total.tokens - before.tokens,
        cost_usd: total.cost_usd.map(|cost| cost - before.cost_usd.unwrap_or_default()),
    }
}

/// Unless it has been judged.
pub(super) fn close_iteration(tx: &Tx, stored: &StoredLoop, outcome: IterationOutcome) -> ApiResult<()> {
    let IterationDetails { iteration, findings } = tx.iteration(&stored.record.id, stored.record.iteration)?;
    if iteration.outcome.is_none() {
        let closed =
            Iteration { outcome: Some(outcome), ended_at: Some(now()), spent: spent_in_iteration(stored), ..iteration };
        tx.save_iteration(&stored.record.id, closed, &findings)?;
    }
    Ok(())
}

pub(super) fn iterations(count: u32) -> String {
    format!("{count} iteration{}", if count == 1 { "" } else { "s" })
}

fn completion(record: &Loop) -> String {
    let proof = match (&record.check, &record.verifier) {
        (None, None) => "It is unverified: there was no check and no verifier.".to_owned(),
        (Some(_), None) => "The check passed.".to_owned(),
        (None, Some(verifier)) => format!("It was verified by {verifier}."),
        (Some(_), Some(verifier)) => format!("The check passed, and {verifier} verified it."),
    };
    format!("Done in {}. {proof}", iterations(record.iteration))
}

/// For a stop that the user did not ask for.
pub(super) fn tell_user(tx: &Tx, record: &mut Loop, notify: bool) -> ApiResult<()> {
    let (variant, title) = match record.status {
        LoopStatus::Completed => (Variant::Success, "Ralph Loop Complete"),
        LoopStatus::Paused => (Variant::Warning, "Ralph Loop Paused"),
        LoopStatus::Failed => (Variant::Error, "Ralph Loop Failed"),
        _ => (Variant::Warning, "Ralph Loop Stopped"),
    };
    record.needs_user = record.status == LoopStatus::Paused;
    let (key, message) = (&record.session_key, record.reason.clone().unwrap_or_else(|| completion(record)));
    let mut notice = Notice::new(variant, title, &message).about(key);
    notice.action = record.needs_user.then(|| NoticeAction::ResumeLoop { id: record.id.clone() });
    tx.add_item(key, NewItem::notice(notice.clone(), None))?;
    tx.post_notice(notice)?;
    let failure = (record.status == LoopStatus::Failed).then(|| Problem::new(&message, "Start the loop again."));
    tx.update_session(key, |stored| {
        (stored.session.unread, stored.session.problem) = (true, stored.session.problem.take().or(failure));
    })?;
    if notify { call_attention(tx, key, &format!("{title}: {message}")) } else { Ok(()) }
}
