//! Decisions that only the user can make.

use coppice_api::notices::Variant;
use coppice_api::orchestration::*;
use coppice_api::{ApiError, ApiResult, Code, GateId, Handle, SessionKey, now};
use coppice_store::orchestration::Waits;

use super::access::runs_of;
use super::graph::with_run;
use super::mail::{is_live_session, post};
use super::{check_text, prompts};
use crate::Call;

impl Handle<GateCreate> for Call {
    async fn handle(&self, GateCreate { question, options, task, run }: GateCreate) -> ApiResult<OneGate> {
        let options = options.unwrap_or_default();
        check_text("question", &question)?;
        check_text("options", &format!("{options:?}"))?;
        let created = self.commit(move |tx, caller| {
            let from = caller.handle(None);
            let own = tx
                .dispatches_held_by(&from)?
                .pop()
                .filter(|held| run.as_ref().is_none_or(|run| *run == held.record.run));
            let task = task.or(own.map(|held| held.record.task));
            let run = match &task {
                Some(task) => Some(tx.task_standing(task)?.0),
                None if from == USER => run,
                None => run.or(runs_of(tx, &from)?.into_iter().next()),
            };
            let run = run.ok_or_else(|| {
                ApiError::new(Code::InvalidParams, "A gate belongs to a run.").next_step("Give `task` or `run`.")
            })?;
            with_run(tx, &run, |graph| {
                caller.ensure_in(tx, &run)?;
                graph.ensure_not_cancelled()?;
                let gate = Gate {
                    id: GateId::fresh(),
                    run: graph.id(),
                    task,
                    from,
                    question,
                    options,
                    resolution: None,
                    created_at: now(),
                };
                tx.save_gate(&gate)?;
                if let Some(task) = &gate.task {
                    graph.add_to_waits(task, Waits { unmet: 0, blockers: 1 })?;
                }
                if gate.from != USER {
                    graph.tell_user(Variant::Warning, "A decision", prompts::first_line(&gate.question))?;
                }
                Ok(OneGate { gate })
            })
        });
        created.await
    }
}

impl Handle<GateResolve> for Call {
    async fn handle(&self, GateResolve { gate: id, resolution }: GateResolve) -> ApiResult<OneGate> {
        check_text("resolution", &resolution)?;
        let resolved = self.commit(move |tx, _| {
            let mut gate = tx.gate(&id)?;
            if let Some(earlier) = gate.resolution.replace(resolution) {
                return Err(ApiError::new(Code::InvalidState, format!("Gate {id} has been decided: {earlier}"))
                    .next_step("Send the worker mail if you have changed your mind."));
            }
            with_run(tx, &gate.run, |graph| {
                graph.ensure_not_cancelled()?;
                tx.save_gate(&gate)?;
                let mut told = vec![gate.from.clone()];
                if let Some(task) = &gate.task {
                    graph.add_to_waits(task, Waits { unmet: 0, blockers: -1 })?;
                    told.extend(
                        tx.latest_dispatch(task)?.filter(|last| last.record.state.is_some()).map(|live| live.record.to),
                    );
                }
                told.dedup();
                for handle in told.iter().filter(|handle| is_live_session(tx, &SessionKey(handle.to_string()))) {
                    post(tx, Some(graph.id()), MailKind::Decision, USER, handle, prompts::decision(&gate), None)?;
                }
                Ok(())
            })?;
            Ok(OneGate { gate })
        });
        resolved.await
    }
}
