//! The two ways to a whole plan: a file, or a coordinator.

use std::collections::{BTreeMap, HashMap};

use coppice_api::orchestration::*;
use coppice_api::sessions::SessionsCreate;
use coppice_api::{ApiError, ApiResult, Code, GraphId, Handle, SessionKey};
use serde::Deserialize;

use super::cycles::in_order;
use super::graph::with_run;
use super::prompts;
use super::tasks::new_task;
use crate::Call;
use crate::sessions::Role;

const MAX_PLAN_BYTES: usize = 16 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Plan {
    objective: String,
    base: Option<String>,
    agent: Option<String>,
    max_parallel: Option<u32>,
    tasks: Vec<PlannedTask>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlannedTask {
    name: String,
    spec: String,
    #[serde(default)]
    deps: Vec<String>,
    agent: Option<String>,
    check: Option<String>,
}

fn mistake(cause: impl std::fmt::Display) -> ApiError {
    ApiError::new(Code::InvalidConfig, cause.to_string().trim_end())
        .next_step("Mend the plan; docs/orchestration.md has its format.")
}

fn parse(text: &str) -> ApiResult<Plan> {
    if text.len() > MAX_PLAN_BYTES {
        return Err(ApiError::new(Code::LimitExceeded, format!("A plan may be at most {} MiB.", MAX_PLAN_BYTES >> 20))
            .next_step("Put long specs in files, and name the files."));
    }
    // A multi-line string keeps the file's line endings, and a shell takes a CR for part of a word.
    let plan: Plan = toml_edit::de::from_str(&text.replace("\r\n", "\n")).map_err(mistake)?;
    if plan.tasks.is_empty() { Err(mistake("The plan has no tasks.")) } else { Ok(plan) }
}

/// Each task after those that it depends on, and otherwise as they were written.
fn ordered(tasks: Vec<PlannedTask>) -> ApiResult<Vec<PlannedTask>> {
    let names: Vec<_> = tasks.iter().map(|task| task.name.clone()).collect();
    let mut by_name = HashMap::new();
    for task in tasks {
        if let Some(twin) = by_name.insert(task.name.clone(), task) {
            return Err(mistake(format!("Two tasks are named \"{}\".", twin.name)));
        }
    }
    let order = in_order(names, |name| {
        let deps = &by_name[name].deps;
        match deps.iter().find(|dep| !by_name.contains_key(*dep)) {
            Some(unknown) => {
                Err(mistake(format!("The task \"{name}\" depends on \"{unknown}\", which is not in the plan.")))
            }
            None => Ok(deps.clone()),
        }
    })?;
    Ok(order.iter().filter_map(|name| by_name.remove(name)).collect())
}

impl Handle<RunLoad> for Call {
    async fn handle(&self, RunLoad { plan, cwd }: RunLoad) -> ApiResult<LoadedRun> {
        let Plan { objective, base, agent, max_parallel, tasks: planned } = parse(&plan)?;
        let agent = self.engine.known_agent(agent)?;
        let (mut ids, mut tasks, mut agents) = (BTreeMap::new(), Vec::new(), HashMap::new());
        for PlannedTask { name, spec, deps, agent, check } in ordered(planned)? {
            let named =
                |error: ApiError| ApiError { message: format!("The task \"{name}\": {}", error.message), ..error };
            let agent =
                agents.entry(agent.clone()).or_insert_with(|| self.engine.known_agent(agent)).clone().map_err(named)?;
            let deps = Some(deps.iter().filter_map(|dep| ids.get(dep).cloned()).collect());
            let task = new_task(TaskCreate { run: GraphId(String::new()), spec, deps, agent, member: None, check })
                .map_err(named)?;
            ids.insert(name, task.record.id.clone());
            tasks.push(task);
        }
        let run = self.new_run(objective, &cwd, base, self.caller.handle(None)).await?;
        let loaded = self.commit(move |tx, _| {
            let id = &run.record.id;
            tx.save_run(&run)?;
            with_run(tx, id, |graph| {
                tasks.into_iter().try_for_each(|mut task| {
                    task.record.run = id.clone();
                    graph.add_task(task).map(drop)
                })
            })?;
            Ok(LoadedRun { run: tx.run(id)?.record, tasks: ids, agent, max_parallel })
        });
        loaded.await
    }
}

impl Handle<RunPlan> for Call {
    async fn handle(&self, params: RunPlan) -> ApiResult<OneRun> {
        let (engine, key) = (&self.engine, SessionKey::fresh());
        engine.agent_definition(&params.agent)?;
        let mut run =
            self.new_run(params.objective.clone(), &params.cwd, params.base_ref.clone(), key.to_string()).await?;
        run.record.status = RunStatus::Planning;
        let OneRun { run } =
            self.commit(move |tx, _| Ok(tx.save_run(&run).map(|()| OneRun { run: run.record })?)).await?;
        let create = SessionsCreate {
            key: Some(key),
            agent_id: params.agent,
            cwd: params.cwd,
            worktree_base_ref: params.base_ref,
            title: Some(format!("Plan: {}", run.title)),
            message: Some(params.objective),
            images: params.images,
            model: params.model,
            draft_id: params.draft_id,
            ..SessionsCreate::default()
        };
        let agents = engine.list_agents(false).await.unwrap_or_default().into_iter().filter(|agent| agent.available);
        let briefing = prompts::coordinator(&run.id, &agents.map(|agent| agent.id).collect::<Vec<_>>());
        if let Err(error) = engine.create_session(create, Role::Coordinator { briefing }).await {
            engine.discard_run_branch(&run.project_root, &run.branch).await;
            engine.store.write(move |tx| Ok(tx.erase_run(&run.id)?)).await?;
            return Err(error);
        }
        Ok(OneRun { run })
    }
}
