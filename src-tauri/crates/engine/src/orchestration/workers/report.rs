//! What a worker says of its own task. It is known by its process, so it needs to remember no id.

use coppice_api::orchestration::*;
use coppice_api::{ApiError, ApiResult, Code, DispatchId, Empty, Handle, SessionKey, now};
use coppice_store::Db;
use coppice_store::orchestration::{Report, StoredDispatch};

use crate::Call;
use crate::orchestration::access::forbidden;
use crate::orchestration::check_text;
use crate::orchestration::teams::report_objective;
use crate::server::Caller;

fn held(db: &Db, caller: &Caller, from: Option<String>, named: Option<DispatchId>) -> ApiResult<StoredDispatch> {
    let holder = match (&named, &from) {
        (Some(id), None) => caller.handle(Some(db.dispatch(id)?.record.to)),
        _ => caller.handle(from),
    };
    let mut held = db.dispatches_held_by(&holder)?;
    held.retain(|dispatch| named.as_ref().is_none_or(|id| *id == dispatch.record.id));
    match held.pop() {
        Some(only) if held.is_empty() => Ok(only),
        Some(_) => Err(ApiError::new(Code::InvalidParams, format!("{holder} holds more than one task."))
            .next_step("Say which, with `dispatch`.")),
        None => Err(forbidden(format!("Only the holder of a live dispatch can report on it, and {holder} is not."))),
    }
}

impl Handle<WorkerProgress> for Call {
    async fn handle(&self, WorkerProgress { summary, from, dispatch }: WorkerProgress) -> ApiResult<Empty> {
        check_text("summary", &summary)?;
        let noted = self.commit(move |tx, caller| {
            let mut held = held(tx, caller, from, dispatch)?;
            if held.report.is_none() {
                held.record.summary = Some(summary);
                tx.save_dispatch(&held)?;
            }
            Ok(Empty {})
        });
        noted.await
    }
}

impl Handle<WorkerDone> for Call {
    async fn handle(&self, WorkerDone { summary, outcome, from, dispatch }: WorkerDone) -> ApiResult<Empty> {
        check_text("summary", &summary)?;
        let (outcome, grace) = (outcome.unwrap_or(WorkOutcome::Succeeded), self.engine.shutdown_grace());
        let reported = self.commit(move |tx, caller| {
            let reporter = SessionKey(caller.handle(from.clone()));
            let holds_none = dispatch.is_none() && tx.dispatches_held_by(reporter.as_str())?.is_empty();
            if holds_none && report_objective(tx, &reporter, summary.clone(), outcome, grace)? {
                return Ok(Empty {});
            }
            let mut held = held(tx, caller, from, dispatch)?;
            if held.record.state == Some(WorkerState::Merging) {
                return Err(ApiError::new(Code::InvalidState, "The work has been reported, and is being merged.")
                    .next_step("End your turn. You will hear if it does not go in."));
            }
            let turns = held.record.session_key.as_ref().map(|key| tx.live_turns(key)).transpose()?;
            let turn = turns.into_iter().flatten().next().map(|turn| turn.run_id);
            held.report = Some(Report { outcome, at: now(), turn });
            (held.record.state, held.record.summary) = (Some(WorkerState::Reported), Some(summary));
            (held.record.problem, held.due) = (None, None);
            tx.save_dispatch(&held)?;
            Ok(Empty {})
        });
        reported.await
    }
}
