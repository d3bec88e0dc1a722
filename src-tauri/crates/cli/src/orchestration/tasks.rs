use std::process::ExitCode;

use coppice_api::orchestration::*;
use coppice_api::{ApiResult, DispatchId, Empty, TaskId};

use super::args::{self, TaskOptions, Worker};
use super::own_terminal;
use crate::output::{indented, table};
use crate::{Cli, standard_input};

pub fn task_table(tasks: &[Task]) -> String {
    let row = |task: &Task| {
        let deps = task.deps.iter().map(TaskId::as_str).collect::<Vec<_>>().join(",");
        [task.id.to_string(), task.status.to_string(), task.title.clone(), deps]
    };
    if tasks.is_empty() {
        "No tasks.".to_owned()
    } else {
        table(["ID", "STATUS", "TITLE", "DEPENDS ON"], tasks.iter().map(row))
    }
}

pub fn describe_dispatch(Dispatch { id, status, state, to, summary, problem, .. }: &Dispatch) -> String {
    let state = state.map(|state| format!(" ({state})")).unwrap_or_default();
    let problem = problem.iter().flat_map(|problem| std::iter::once(&problem.message).chain(&problem.next_steps));
    format!(
        "{id} is {status}{state}, held by {to}.\n{}",
        summary.iter().chain(problem).map(|text| indented(text, "  ")).collect::<String>()
    )
}

fn status_line(OneTask { task }: &OneTask) -> String {
    format!("\"{}\" is {}.", task.title, task.status)
}

fn task_ids(ids: Option<Vec<String>>) -> Option<Vec<TaskId>> {
    ids.map(|ids| ids.into_iter().filter(|id| !id.is_empty()).map(TaskId).collect())
}

pub fn text_or_input(text: String) -> ApiResult<String> {
    if text == "-" { standard_input() } else { Ok(text) }
}

impl Cli {
    pub async fn task(&self, command: args::Task) -> ApiResult<()> {
        use args::Task::*;
        let (engine, format) = (&self.engine, self.format);
        match command {
            Add { run, spec, member, options: TaskOptions { deps, agent, check } } => {
                let create = TaskCreate {
                    run: self.run_named(&run).await?,
                    spec: text_or_input(spec)?,
                    deps: task_ids(deps),
                    agent,
                    member,
                    check,
                };
                format.show(&engine.call(create).await?, |created| created.task.id.to_string());
            }
            Claim { task } => {
                let claimed = engine.call(TaskClaim { task: task.map(TaskId), from: None }).await?;
                format.show(&claimed, |claimed| claimed.assignment.clone());
            }
            Ls { run } => format.show(&engine.call(TaskList { run: self.run_named(&run).await? }).await?, |list| {
                task_table(&list.tasks)
            }),
            Show { task } => format.show(&engine.call(DispatchShow { task: TaskId(task) }).await?, |latest| {
                latest.dispatch.as_ref().map_or_else(|| "It has not been dispatched.".to_owned(), describe_dispatch)
            }),
            Edit { task, spec, options: TaskOptions { deps, agent, check } } => {
                let edit = TaskEdit {
                    task: TaskId(task),
                    spec: spec.map(text_or_input).transpose()?,
                    deps: task_ids(deps),
                    agent,
                    check,
                };
                format.show(&engine.call(edit).await?, status_line);
            }
            Rm { task } => {
                format.show(&engine.call(TaskRemove { task: TaskId(task) }).await?, |_| "Removed.".to_owned())
            }
            Update { task, status, result } => {
                format.show(&engine.call(TaskUpdate { task: TaskId(task), status, result }).await?, status_line);
            }
            Dispatch { task, to, inject } => {
                let dispatch = DispatchTask {
                    task: TaskId(task),
                    to: self.handle_named(to).await?,
                    from: own_terminal(),
                    inject: Some(inject),
                };
                format.show(&engine.call(dispatch).await?, |made| describe_dispatch(&made.dispatch));
            }
        }
        Ok(())
    }

    pub async fn worker(&self, command: Worker) -> ApiResult<ExitCode> {
        let (engine, from) = (&self.engine, own_terminal());
        let (result, done): (Empty, _) = match command {
            Worker::Start { task, agent, retry_of, timeout_ms } => {
                let retry_of = retry_of.map(DispatchId);
                let start = WorkerStart {
                    task: TaskId(task),
                    agent,
                    from,
                    retry_of,
                    timeout_ms,
                    host: None,
                    permission_mode: None,
                };
                return Ok(self.show_receipt(&engine.call(start).await?));
            }
            Worker::Progress { summary } => {
                (engine.call(WorkerProgress { summary, from, dispatch: None }).await?, "Noted.")
            }
            Worker::Done { summary, failed, dispatch } => {
                let (outcome, from) = (failed.then_some(WorkOutcome::Failed), from.filter(|_| dispatch.is_none()));
                let done =
                    WorkerDone { summary: text_or_input(summary)?, outcome, from, dispatch: dispatch.map(DispatchId) };
                (engine.call(done).await?, "Reported.")
            }
            Worker::Stop { dispatch } => {
                (engine.call(WorkerStop { dispatch: DispatchId(dispatch) }).await?, "Stopped.")
            }
            Worker::Release { dispatch } => {
                (engine.call(WorkerRelease { dispatch: DispatchId(dispatch) }).await?, "Released.")
            }
            Worker::Abandon { dispatch } => {
                (engine.call(WorkerAbandon { dispatch: DispatchId(dispatch) }).await?, "Abandoned.")
            }
        };
        self.format.show(&result, |_| done.to_owned());
        Ok(ExitCode::SUCCESS)
    }

    fn show_receipt(&self, receipt: &Receipt) -> ExitCode {
        self.format.show(
            receipt,
            |Receipt { state, stage, dispatch_id: id, session_key, error, next_steps, .. }| {
                let session = session_key.as_ref().map_or("", |key| key.as_str());
                let why: String =
                    error.iter().chain(next_steps.iter().flatten()).map(|text| indented(text, "  ")).collect();
                match state {
                    ReceiptState::Ready => format!("{id} is ready, in session {session}."),
                    ReceiptState::Failed => format!("{id} failed at {stage}.\n{why}"),
                    ReceiptState::OutcomeUnknown => {
                        format!("{id} is outcome_unknown: session {session} may have the task. Start no second worker.")
                    }
                }
            },
        );
        if receipt.state == ReceiptState::Ready { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
