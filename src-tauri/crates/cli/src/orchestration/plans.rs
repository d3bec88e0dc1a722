use std::path::Path;
use std::process::ExitCode;

use coppice_api::orchestration::*;
use coppice_api::projects::project_name;
use coppice_api::{ApiError, ApiResult, Code, GraphId};

use super::args::{Plan, Project, Scheduling};
use super::own_terminal;
use super::tasks::task_table;
use crate::output::{span, spending, table};
use crate::{Cli, full_path, read_text};

fn progress(run: &Run) -> String {
    format!("{}/{}", run.counts.completed, run.counts.total())
}

pub fn summary(run: &Run) -> String {
    let time = span(run.elapsed_ms());
    let pause =
        run.pause.as_ref().map(|pause| format!("{} Carry on with `coppice plan resume {}`.\n", pause.message, run.id));
    format!(
        "\"{}\" is {}: {} tasks, {time}, {}.\n{}Its work is on {}.",
        run.title,
        run.status,
        progress(run),
        spending(run.spent),
        pause.unwrap_or_default(),
        run.branch
    )
}

fn in_file(file: &Path) -> impl Fn(ApiError) -> ApiError {
    move |error| ApiError { message: format!("{}: {}", file.display(), error.message), ..error }
}

impl Cli {
    pub async fn plan(&self, command: Plan) -> ApiResult<ExitCode> {
        let (engine, format) = (&self.engine, self.format);
        let one = |result: &OneRun| summary(&result.run);
        match command {
            Plan::Run { file, project, scheduling } => return self.run_file(&file, project, scheduling).await,
            Plan::Start { run, mut scheduling } => {
                let run = engine.call(RunShow { run: self.run_named(&run).await? }).await?.run;
                scheduling.agent = Some(
                    self.or_usual(scheduling.agent.or(run.schedule.map(|schedule| schedule.agent)), &run.cwd).await?,
                );
                return self.start_run(run.id, scheduling).await;
            }
            Plan::Watch { run } => return self.watch_run(self.run_named(&run).await?, None).await,
            Plan::Draft { objective, agent, project } => {
                let cwd = full_path(project.cwd)?;
                let agent = self.or_usual(agent, &cwd).await?;
                let plan = RunPlan { objective, cwd, agent, model: None, base_ref: None, images: None, draft_id: None };
                format.show(&engine.call(plan).await?, |OneRun { run: Run { id, coordinator, .. } }| {
                    format!(
                        "Follow the coordinator with `coppice log --follow {coordinator}`.\n\
                         Review its plan with `coppice plan show {id}`, and then run `coppice plan start {id}`."
                    )
                });
            }
            Plan::Create { objective, base, project } => {
                let create =
                    RunCreate { objective, cwd: full_path(project.cwd)?, base_ref: base, from: own_terminal() };
                format.show(&engine.call(create).await?, |created| created.run.id.to_string());
            }
            Plan::Ls => format.show(&engine.call(RunList {}).await?, |Runs { runs, .. }| {
                let row = |run: &Run| {
                    [
                        run.id.to_string(),
                        run.status.to_string(),
                        progress(run),
                        project_name(&run.project_root),
                        run.title.clone(),
                    ]
                };
                match runs.is_empty() {
                    true => "No runs. Start one with `coppice plan run FILE.toml`.".to_owned(),
                    false => table(["ID", "STATUS", "TASKS", "PROJECT", "OBJECTIVE"], runs.iter().map(row)),
                }
            }),
            Plan::Show { run } => {
                let shown = engine.call(RunShow { run: self.run_named(&run).await? }).await?;
                format.show(&shown, |shown| format!("{}\n\n{}", summary(&shown.run), task_table(&shown.tasks)));
            }
            Plan::Pause { run } => format.show(&engine.call(RunPause { run: self.run_named(&run).await? }).await?, one),
            Plan::Resume { run } => {
                format.show(&engine.call(RunResume { run: self.run_named(&run).await? }).await?, one)
            }
            Plan::Cancel { run } => {
                format.show(&engine.call(RunCancel { run: self.run_named(&run).await? }).await?, one)
            }
            Plan::Forget { run } => {
                let forgotten = engine.call(RunForget { run: self.run_named(&run).await? }).await?;
                format.show(&forgotten, |_| "The run is forgotten. Its branch stays.".to_owned());
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    async fn or_usual(&self, agent: Option<String>, cwd: &Path) -> ApiResult<String> {
        if let Some(agent) = agent { Ok(agent) } else { self.usual_agent(cwd).await }
    }

    async fn run_file(&self, file: &Path, project: Project, mut scheduling: Scheduling) -> ApiResult<ExitCode> {
        let unreadable = |cause| {
            ApiError::new(Code::InvalidParams, format!("{cause}")).next_step("Give the path of a TOML file in UTF-8.")
        };
        let plan = std::fs::File::open(file).and_then(read_text).map_err(unreadable).map_err(in_file(file))?;
        let cwd = full_path(project.cwd)?;
        let loaded = self.engine.call(RunLoad { plan, cwd: cwd.clone() }).await.map_err(in_file(file))?;
        let id = loaded.run.id;
        scheduling.parallel = scheduling.parallel.or(loaded.max_parallel);
        let started = async {
            scheduling.agent = Some(self.or_usual(scheduling.agent.take().or(loaded.agent), &cwd).await?);
            self.start_run(id.clone(), scheduling).await
        };
        started
            .await
            .map_err(|error| error.next_step(format!("The plan is loaded. Go on with `coppice plan start {id}`.")))
    }

    async fn start_run(&self, run: GraphId, scheduling: Scheduling) -> ApiResult<ExitCode> {
        let start = RunStart {
            run: run.clone(),
            agent: scheduling.agent.unwrap_or_default(),
            model: scheduling.model,
            max_parallel: scheduling.parallel,
            permission_mode: scheduling.mode,
            max_minutes: scheduling.minutes,
            max_tokens: scheduling.tokens,
        };
        if !scheduling.detach {
            return self.watch_run(run, Some(start)).await;
        }
        self.engine.with_request_id(None).call(start).await?;
        self.format
            .show(&OneRun { run: self.engine.call(RunShow { run }).await?.run }, |started| started.run.id.to_string());
        Ok(ExitCode::SUCCESS)
    }
}
