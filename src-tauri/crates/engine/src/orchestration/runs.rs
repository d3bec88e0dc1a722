//! A run's life: made, scheduled, paused, cancelled and forgotten.

use std::path::Path;

use coppice_api::notices::Variant;
use coppice_api::orchestration::*;
use coppice_api::teams::TeamStatus;
use coppice_api::{ApiError, ApiResult, Code, Empty, GraphId, Handle, Millis, Problem, now};
use coppice_store::Db;
use coppice_store::orchestration::{Consumption, StoredRun};

use super::access::forbidden;
use super::attempts::{Ending, spent_by};
use super::check_text;
use super::graph::{Graph, with_run};
use super::mail::withdraw_all_of;
use crate::Call;
use crate::server::Caller;
use crate::sessions::title;

const DEFAULT_PARALLEL: u32 = 4;
const DEFAULT_MINUTES: f64 = 480.0;

/// All that the run has used, its live workers included.
fn consumed(db: &Db, run: &Run) -> ApiResult<Consumption> {
    let mut live = db.attended_dispatches()?;
    live.retain(|dispatch| dispatch.record.run == run.id && dispatch.record.state.is_some());
    Ok(Consumption {
        millis: run.elapsed_ms(),
        tokens: live.iter().fold(run.spent.tokens, |sum, dispatch| sum.saturating_add(spent_by(db, dispatch).tokens)),
    })
}

pub(super) enum Budget {
    /// The running time that is left.
    Left(Millis),
    UsedUp(Problem),
}

pub(super) fn budget(db: &Db, run: &StoredRun) -> ApiResult<Budget> {
    let Some(schedule) = &run.record.schedule else { return Ok(Budget::Left(Millis::MAX)) };
    let (used, from) = (consumed(db, &run.record)?, run.budget_from);
    let left = ((schedule.max_minutes * 60_000.0) as Millis).saturating_sub(used.millis - from.millis);
    let what = match schedule.max_tokens {
        Some(tokens) if used.tokens.saturating_sub(from.tokens) >= tokens => format!("{tokens} tokens"),
        _ if left <= 0 => format!("{} minutes", schedule.max_minutes),
        _ => return Ok(Budget::Left(left)),
    };
    Ok(Budget::UsedUp(Problem::new(format!("It has used its budget of {what}."), "Resume it to grant as much again.")))
}

impl Graph<'_> {
    /// For a cause that the user did not choose.
    pub fn pause_because(&mut self, problem: Problem) -> ApiResult<()> {
        if self.run.record.pause.is_none() {
            self.tell_user(Variant::Warning, "Run paused", problem.message.clone())?;
            self.run.record.pause = Some(problem);
        }
        Ok(())
    }

    /// Ends the run for good. The conductor archives its workers.
    pub fn close(&mut self, status: RunStatus) -> ApiResult<()> {
        (self.run.record.status, self.run.record.pause) = (status, None);
        for mut dispatch in self.tx.dispatches_of_run(&self.id())? {
            if dispatch.record.state.is_some() {
                let problem = match self.run.record.team {
                    Some(_) => {
                        Problem::new("The team has ended.", "What was done of the task is in its member's worktree.")
                    }
                    None => Problem::new("The run was cancelled.", "Restore its session to see how far it got."),
                };
                self.end_attempt(&mut dispatch, Ending::Released(problem))?;
            }
        }
        withdraw_all_of(self.tx, &self.id())
    }

    pub fn resume(&mut self) -> ApiResult<()> {
        self.ensure_not_cancelled()?;
        self.run.record.pause = None;
        if let Budget::UsedUp(_) = budget(self.tx, &self.run)? {
            self.run.budget_from = consumed(self.tx, &self.run.record)?;
        }
        for mut dispatch in self.tx.attended_dispatches()? {
            if dispatch.record.run == self.id() && std::mem::take(&mut dispatch.halted) {
                self.tx.save_dispatch(&dispatch)?;
            }
        }
        Ok(())
    }
}

impl Call {
    /// Makes the run's branch, and gives the run for the caller to store.
    pub(super) async fn new_run(
        &self,
        objective: String,
        cwd: &Path,
        base_ref: Option<String>,
        coordinator: String,
    ) -> ApiResult<StoredRun> {
        check_text("objective", &objective)?;
        let place = self.engine.locate(cwd).await?;
        if let Caller::Session(key) = self.caller.clone()
            && self.engine.store.read(move |db| Ok(db.session(&key)?.project_root)).await? != place.root
        {
            return Err(forbidden("A session may create a run only in its own project."));
        }
        let title = title::from_prompt(&objective).unwrap_or_default();
        let (branch, base_ref) = self.engine.create_run_branch(&place, &title, base_ref).await?;
        // The folder must outlast a worktree that it may have been named in.
        let subfolder = place.cwd.strip_prefix(&place.checkout).unwrap_or(Path::new(""));
        let cwd = place.root.join(subfolder).canonicalize().unwrap_or_else(|_| place.root.clone());
        let record = Run {
            id: GraphId::fresh(),
            title,
            objective,
            status: RunStatus::Open,
            pause: None,
            cwd,
            project_root: place.root,
            branch,
            base_ref,
            coordinator,
            team: None,
            schedule: None,
            counts: TaskCounts::default(),
            active_ms: 0,
            running_since: None,
            spent: Spent::default(),
            created_at: now(),
        };
        Ok(StoredRun { record, budget_from: Consumption::default(), readied: 0, changed_at: now() })
    }

    async fn change_run(
        &self,
        id: GraphId,
        change: impl FnOnce(&mut Graph) -> ApiResult<()> + Send + 'static,
    ) -> ApiResult<OneRun> {
        let changed = self.commit(move |tx, _| {
            with_run(tx, &id, change)?;
            Ok(OneRun { run: tx.run(&id)?.record })
        });
        changed.await
    }
}

impl Handle<RunCreate> for Call {
    async fn handle(&self, RunCreate { objective, cwd, base_ref, from }: RunCreate) -> ApiResult<OneRun> {
        let caller = self.caller.clone();
        self.engine.store.read(move |db| caller.ensure_outside_teams(db)).await?;
        let run = self.new_run(objective, &cwd, base_ref, self.caller.handle(from)).await?;
        self.commit(move |tx, _| Ok(tx.save_run(&run).map(|()| OneRun { run: run.record })?)).await
    }
}

impl Handle<RunStart> for Call {
    async fn handle(&self, params: RunStart) -> ApiResult<Empty> {
        let schedule = Schedule {
            agent: self.engine.agent_definition(&params.agent)?.id,
            model: params.model,
            max_parallel: params.max_parallel.unwrap_or(DEFAULT_PARALLEL),
            permission_mode: params.permission_mode.unwrap_or(self.engine.config()?.permission_mode),
            max_minutes: params.max_minutes.unwrap_or(DEFAULT_MINUTES),
            max_tokens: params.max_tokens,
        };
        if schedule.max_parallel == 0 || schedule.max_minutes <= 0.0 || schedule.max_tokens == Some(0) {
            return Err(ApiError::new(
                Code::InvalidParams,
                "maxParallel, maxMinutes and maxTokens must be above zero.",
            )
            .next_step("Leave one out for its default."));
        }
        let started = self.commit(move |tx, _| {
            with_run(tx, &params.run, |graph| {
                graph.ensure_no_team()?;
                graph.run.record.schedule = Some(schedule);
                graph.resume().map(|()| Empty {})
            })
        });
        started.await
    }
}

impl Handle<RunPause> for Call {
    async fn handle(&self, RunPause { run }: RunPause) -> ApiResult<OneRun> {
        let paused = self.change_run(run, |graph| {
            let run = &mut graph.run.record;
            if matches!(run.status, RunStatus::Planning | RunStatus::Completed | RunStatus::Cancelled) {
                return Err(ApiError::new(
                    Code::InvalidState,
                    format!("Run {} is {}, so nothing in it is running.", run.id, run.status),
                )
                .next_step("List the runs with `coppice plan ls`."));
            }
            run.pause.get_or_insert_with(|| Problem::new("You paused it.", "Resume it when you are ready."));
            Ok(())
        });
        paused.await
    }
}

impl Handle<RunResume> for Call {
    async fn handle(&self, RunResume { run }: RunResume) -> ApiResult<OneRun> {
        let resumed = self.change_run(run, |graph| match &graph.run.record.team {
            Some(team) if graph.tx.team(team)?.record.status == TeamStatus::Orphaned => {
                Err(ApiError::new(Code::InvalidState, "The run's team has no lead.")
                    .next_step("Give it a new one, with `coppice team resume`."))
            }
            _ => graph.resume(),
        });
        resumed.await
    }
}

impl Handle<RunCancel> for Call {
    async fn handle(&self, RunCancel { run }: RunCancel) -> ApiResult<OneRun> {
        let cancelled =
            self.change_run(run, |graph| graph.ensure_no_team().and_then(|()| graph.close(RunStatus::Cancelled)));
        let cancelled = cancelled.await?;
        self.engine.cleaned_up(cancelled.run.id.clone(), None).await?;
        Ok(cancelled)
    }
}

impl Handle<RunForget> for Call {
    async fn handle(&self, RunForget { run }: RunForget) -> ApiResult<Empty> {
        self.engine.cleaned_up(run.clone(), None).await?;
        let forgotten = self.commit(move |tx, _| {
            with_run(tx, &run, |graph| graph.ensure_no_team())?;
            let cleaning = tx.attended_dispatches()?.iter().any(|dispatch| dispatch.record.run == run);
            if cleaning || tx.run(&run)?.record.counts.dispatched > 0 {
                return Err(ApiError::new(Code::InvalidState, format!("Run {run} still has workers."))
                    .next_step("Cancel it first."));
            }
            tx.erase_run(&run)?;
            Ok(Empty {})
        });
        forgotten.await
    }
}

impl Handle<RunList> for Call {
    async fn handle(&self, _: RunList) -> ApiResult<Runs> {
        self.engine
            .store
            .read(|db| Ok(Runs { runs: db.runs()?.into_iter().map(|run| run.record).collect(), seq: db.seq()? }))
            .await
    }
}

impl Handle<RunShow> for Call {
    async fn handle(&self, RunShow { run: id }: RunShow) -> ApiResult<RunDetails> {
        let caller = self.caller.clone();
        let shown = self.engine.store.read(move |db| {
            let run = db.run(&id)?.record;
            caller.ensure_in(db, &id)?;
            Ok(RunDetails {
                run,
                tasks: db.tasks(&id)?,
                dispatches: db.dispatches_of_run(&id)?.into_iter().map(|dispatch| dispatch.record).collect(),
                mail: db.mail_of_run(&id, None)?,
                gates: db.gates_of_run(&id)?,
                seq: db.seq()?,
            })
        });
        shown.await
    }
}
