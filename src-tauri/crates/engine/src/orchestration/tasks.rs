//! Adding, changing and listing tasks.

use std::collections::HashSet;

use coppice_api::orchestration::*;
use coppice_api::{ApiError, ApiResult, Code, Empty, Handle, Problem, TaskId};
use coppice_store::orchestration::{StoredTask, Waits};
use futures_util::FutureExt;

use super::attempts::{Ending, too_deep};
use super::cycles::in_order;
use super::graph::{Graph, burden, count, is_waiting, waiting_status, with_run, with_task};
use super::teams::same_name;
use super::{access, check_text};
use crate::server::Caller;
use crate::sessions::title;
use crate::{Call, Engine};

const MAX_TASKS: u32 = 100_000;

pub(super) fn given(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

pub(super) fn new_task(TaskCreate { run, spec, deps, agent, member, check }: TaskCreate) -> ApiResult<StoredTask> {
    check_text("spec", &spec)?;
    let check = given(check);
    check.iter().try_for_each(|check| check_text("check", check))?;
    let record = Task {
        id: TaskId::fresh(),
        run,
        title: title::from_prompt(&spec).unwrap_or_default(),
        spec,
        deps: deps.unwrap_or_default(),
        status: TaskStatus::Pending,
        agent,
        member: given(member),
        check,
        result: None,
        failures: 0,
    };
    Ok(StoredTask { record, depth: 0, widest_mode: None, waits: Waits::default() })
}

impl Graph<'_> {
    /// Works out from scratch what a task waits for, after its dependencies have been set.
    fn weigh(&self, task: &mut StoredTask) -> ApiResult<()> {
        let mut seen = HashSet::new();
        task.record.deps.retain(|dep| seen.insert(dep.clone()));
        let gates = self.tx.gates_of_task(&task.record.id)?;
        task.waits = Waits { unmet: 0, blockers: gates.iter().filter(|gate| gate.resolution.is_none()).count() as i32 };
        for dep in &task.record.deps {
            let (_, status) =
                self.tx.task_standing(dep).ok().filter(|(run, _)| *run == task.record.run).ok_or_else(|| {
                    ApiError::new(Code::TaskNotFound, format!("Task not found: {dep}"))
                        .data("taskId", dep.as_str())
                        .next_step("A dependency must be a task of the same run. Create it first, or leave it out.")
                })?;
            task.waits.unmet += burden(status).unmet;
            task.waits.blockers += burden(status).blockers;
        }
        Ok(())
    }

    pub fn add_task(&mut self, mut task: StoredTask) -> ApiResult<Task> {
        self.ensure_not_cancelled()?;
        if self.run.record.counts.total() >= MAX_TASKS {
            return Err(ApiError::new(Code::LimitExceeded, format!("A run may have at most {MAX_TASKS} tasks."))
                .next_step("Put the rest in another run."));
        }
        task.record.member = task.record.member.take().map(|name| self.member_named(&name)).transpose()?;
        self.weigh(&mut task)?;
        task.record.status = waiting_status(task.waits);
        self.count_in(task.record.status);
        self.tx.save_task(&task)?;
        self.tx.link_task(&task.record)?;
        Ok(task.record)
    }

    /// The name as its team spells it.
    fn member_named(&self, name: &str) -> ApiResult<String> {
        let seats = self.run.record.team.as_ref().map(|team| self.tx.seats(team)).transpose()?;
        let names: Vec<_> = seats.into_iter().flatten().map(|seat| seat.name).collect();
        names.iter().find(|known| same_name(known, name)).cloned().ok_or_else(|| {
            ApiError::new(Code::NotFound, format!("The run has no member {name:?}."))
                .next_step(format!("Leave out `member`, or choose among {names:?}."))
        })
    }

    fn set_dependencies(&mut self, task: &mut StoredTask, deps: Vec<TaskId>) -> ApiResult<()> {
        task.record.deps = deps;
        self.weigh(task)?;
        self.tx.link_task(&task.record)?;
        let status = if is_waiting(task.record.status) { waiting_status(task.waits) } else { task.record.status };
        self.set_status(task, status)
    }

    pub fn retry(&mut self, task: &mut StoredTask) -> ApiResult<()> {
        (task.record.failures, task.record.result) = (0, None);
        self.set_status(task, waiting_status(task.waits))
    }
}

fn ensure_editable(task: &Task) -> ApiResult<()> {
    if matches!(task.status, TaskStatus::Dispatched | TaskStatus::Completed) {
        return Err(ApiError::new(
            Code::InvalidState,
            format!("Task {} is {}, so it cannot be changed.", task.id, task.status),
        )
        .next_step("Add a new task for what is left, or release its worker first."));
    }
    Ok(())
}

impl Engine {
    /// The agent's id as it is defined.
    pub(super) fn known_agent(&self, agent: Option<String>) -> ApiResult<Option<String>> {
        given(agent).map(|agent| Ok(self.agent_definition(&agent)?.id)).transpose()
    }
}

impl Handle<TaskCreate> for Call {
    async fn handle(&self, mut params: TaskCreate) -> ApiResult<OneTask> {
        params.agent = self.engine.known_agent(params.agent)?;
        let mut task = new_task(params)?;
        let mut max_depth = u32::MAX;
        if let Caller::Session(key) = &self.caller {
            max_depth = self.engine.config()?.orchestration.max_depth;
            if let Some(check) = task.record.check.clone() {
                let (caller, run) = (self.caller.clone(), task.record.run.clone());
                self.engine.store.read(move |db| caller.ensure_in(db, &run)).await?;
                let reason = format!("As the check of the task \"{}\"", task.record.title);
                let decided = self.engine.with_host(key, |host| host.ask_to_run(check, reason).boxed()).await?;
                if !decided.await.unwrap_or(false) {
                    return Err(access::forbidden("The user has not allowed that `check`, so no task was created."));
                }
            }
        }
        let created = self.commit(move |tx, caller| {
            with_run(tx, &task.record.run.clone(), |graph| {
                caller.ensure_in(tx, &graph.id())?;
                task.depth = caller.depth(tx)?;
                if task.depth >= max_depth {
                    return Err(too_deep(max_depth));
                }
                // The user chose the run's mode for the tasks that they saw.
                if let (Caller::Session(key), Some(_)) = (caller, &graph.run.record.schedule) {
                    task.widest_mode = Some(tx.session(key)?.permission_mode);
                }
                Ok(OneTask { task: graph.add_task(task)? })
            })
        });
        created.await
    }
}

impl Handle<TaskEdit> for Call {
    async fn handle(&self, TaskEdit { task: id, spec, deps, agent, check }: TaskEdit) -> ApiResult<OneTask> {
        spec.iter().try_for_each(|spec| check_text("spec", spec))?;
        let agent = agent.map(|agent| self.engine.known_agent(Some(agent))).transpose()?;
        let edited = self.commit(move |tx, _| {
            with_task(tx, &id, |graph, mut task| {
                let record = &mut task.record;
                ensure_editable(record)?;
                if let Some(spec) = spec {
                    (record.title, record.spec) = (title::from_prompt(&spec).unwrap_or_default(), spec);
                }
                record.agent = agent.unwrap_or(record.agent.take());
                record.check = given(check.or(record.check.take()));
                let deps = deps.unwrap_or_else(|| record.deps.clone());
                graph.set_dependencies(&mut task, deps)?;
                in_order([id.clone()], |task| Ok(tx.dependencies(task)?))?;
                Ok(OneTask { task: task.record })
            })
        });
        edited.await
    }
}

impl Handle<TaskRemove> for Call {
    async fn handle(&self, TaskRemove { task: id }: TaskRemove) -> ApiResult<Empty> {
        let removed = self.commit(move |tx, _| {
            with_task(tx, &id, |graph, task| {
                ensure_editable(&task.record)?;
                for dependent in tx.dependents(&id)? {
                    let mut dependent = tx.task(&dependent)?;
                    let others = dependent.record.deps.iter().filter(|dep| **dep != id).cloned().collect();
                    graph.set_dependencies(&mut dependent, others)?;
                }
                for gate in tx.gates_of_task(&id)? {
                    tx.save_gate(&Gate { task: None, ..gate })?;
                }
                *count(&mut graph.run.record.counts, task.record.status) -= 1;
                tx.erase_task(&task.record)?;
                Ok(Empty {})
            })
        });
        removed.await
    }
}

impl Handle<TaskUpdate> for Call {
    async fn handle(&self, TaskUpdate { task: id, status, result }: TaskUpdate) -> ApiResult<OneTask> {
        use TaskStatus::{Completed, Dispatched, Failed, Ready};
        let result = given(result);
        result.iter().try_for_each(|result| check_text("result", result))?;
        let updated = self.commit(move |tx, _| {
            with_task(tx, &id, |graph, mut task| {
                match (task.record.status, status) {
                    (Failed, Ready) => graph.retry(&mut task)?,
                    (from, Completed | Failed) if from != Completed => {
                        if let Some(mut live) = tx.latest_dispatch(&id)?.filter(|_| from == Dispatched) {
                            let failed =
                                Problem::new("The user marked the task as failed.", "Retry it when it can be done.");
                            graph.close_dispatch(
                                &mut live,
                                if status == Completed { Ending::Completed } else { Ending::Failed(failed) },
                            )?;
                            graph.mail_result(&live, &task.record)?;
                        }
                        task.record.result = result;
                        graph.set_status(&mut task, status)?;
                    }
                    (from, to) => {
                        return Err(ApiError::new(
                            Code::InvalidTransition,
                            format!("Task {id} cannot go from {from} to {to}."),
                        )
                        .data("taskId", id.as_str())
                        .data("status", from.to_string())
                        .next_step(
                            "A task can be marked completed or failed until it is completed, and a failed one ready.",
                        ));
                    }
                }
                Ok(OneTask { task: task.record })
            })
        });
        updated.await
    }
}

impl Handle<TaskList> for Call {
    async fn handle(&self, TaskList { run }: TaskList) -> ApiResult<Tasks> {
        let caller = self.caller.clone();
        let listed = self.engine.store.read(move |db| {
            db.run(&run)?;
            caller.ensure_in(db, &run)?;
            Ok(Tasks { tasks: db.tasks(&run)? })
        });
        listed.await
    }
}
