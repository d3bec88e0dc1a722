//! One run under change. The status of a task and of a run is decided here and nowhere else.

use coppice_api::notices::{Notice, Variant};
use coppice_api::orchestration::{OrchestrationEvent, Run, RunStatus, TaskCounts, TaskStatus};
use coppice_api::{ApiError, ApiResult, Code, GraphId, TaskId, now};
use coppice_store::Tx;
use coppice_store::orchestration::{StoredRun, StoredTask, Waits};

pub(super) struct Graph<'a> {
    pub tx: &'a Tx<'a>,
    pub run: StoredRun,
}

pub(super) fn with_run<'a, T>(
    tx: &'a Tx<'a>,
    id: &GraphId,
    change: impl FnOnce(&mut Graph<'a>) -> ApiResult<T>,
) -> ApiResult<T> {
    let before = tx.run(id)?;
    let mut graph = Graph { tx, run: before.clone() };
    let result = change(&mut graph)?;
    graph.derive_status(before.record.status)?;
    if graph.run != before {
        graph.run.changed_at = now();
        tx.save_run(&graph.run)?;
    }
    Ok(result)
}

pub(super) fn with_task<'a, T>(
    tx: &'a Tx<'a>,
    id: &TaskId,
    change: impl FnOnce(&mut Graph<'a>, StoredTask) -> ApiResult<T>,
) -> ApiResult<T> {
    let task = tx.task(id)?;
    with_run(tx, &task.record.run.clone(), |graph| change(graph, task))
}

/// The status of a task that nobody is working on.
pub(super) fn waiting_status(waits: Waits) -> TaskStatus {
    match waits {
        Waits { blockers: 1.., .. } => TaskStatus::Blocked,
        Waits { unmet: 1.., .. } => TaskStatus::Pending,
        _ => TaskStatus::Ready,
    }
}

pub(super) fn is_waiting(status: TaskStatus) -> bool {
    matches!(status, TaskStatus::Pending | TaskStatus::Ready | TaskStatus::Blocked)
}

/// What a dependency in this status adds to the waits of its dependents.
pub(super) fn burden(status: TaskStatus) -> Waits {
    Waits { unmet: (status != TaskStatus::Completed).into(), blockers: (status == TaskStatus::Failed).into() }
}

pub(super) fn count(counts: &mut TaskCounts, status: TaskStatus) -> &mut u32 {
    match status {
        TaskStatus::Pending => &mut counts.pending,
        TaskStatus::Ready => &mut counts.ready,
        TaskStatus::Dispatched => &mut counts.dispatched,
        TaskStatus::Blocked => &mut counts.blocked,
        TaskStatus::Completed => &mut counts.completed,
        TaskStatus::Failed => &mut counts.failed,
    }
}

fn status_of(run: &Run) -> RunStatus {
    let counts = run.counts;
    match (run.status, &run.schedule) {
        (RunStatus::Cancelled, _) => RunStatus::Cancelled,
        (RunStatus::Completed, _) if run.team.is_some() => RunStatus::Completed,
        (RunStatus::Planning, None) => RunStatus::Planning,
        _ if run.pause.is_some() => RunStatus::Paused,
        _ if run.team.is_some() => RunStatus::Running,
        (_, None) => RunStatus::Open,
        _ if counts.ready + counts.dispatched > 0 => RunStatus::Running,
        _ if counts.completed > 0 && counts.completed == counts.total() => RunStatus::Completed,
        _ => RunStatus::Blocked,
    }
}

impl Graph<'_> {
    pub fn id(&self) -> GraphId {
        self.run.record.id.clone()
    }

    /// Stores the task with its new status, and passes the change on to its dependents.
    pub fn set_status(&mut self, task: &mut StoredTask, status: TaskStatus) -> ApiResult<()> {
        let earlier = std::mem::replace(&mut task.record.status, status);
        *count(&mut self.run.record.counts, earlier) -= 1;
        self.count_in(status);
        self.tx.save_task(task)?;
        let (was, is) = (burden(earlier), burden(status));
        let change = Waits { unmet: is.unmet - was.unmet, blockers: is.blockers - was.blockers };
        if change.unmet != 0 || change.blockers != 0 {
            for dependent in self.tx.dependents(&task.record.id)? {
                self.add_to_waits(&dependent, change)?;
            }
        }
        Ok(())
    }

    pub fn count_in(&mut self, status: TaskStatus) {
        *count(&mut self.run.record.counts, status) += 1;
        self.run.readied += u32::from(status == TaskStatus::Ready);
    }

    pub fn add_to_waits(&mut self, id: &TaskId, change: Waits) -> ApiResult<()> {
        let (status, waits) = self.tx.add_to_waits(id, change)?;
        if is_waiting(status) && status != waiting_status(waits) {
            self.set_status(&mut self.tx.task(id)?, waiting_status(waits))?;
        }
        Ok(())
    }

    pub fn ensure_not_cancelled(&self) -> ApiResult<()> {
        if self.run.record.status == RunStatus::Cancelled {
            return Err(ApiError::new(Code::InvalidState, format!("Run {} has been cancelled.", self.id()))
                .next_step(format!("Create a new run, with {} as its base.", self.run.record.branch)));
        }
        Ok(())
    }

    pub fn ensure_no_team(&self) -> ApiResult<()> {
        if self.run.record.team.is_some() {
            return Err(ApiError::new(Code::InvalidState, format!("Run {} is a team's.", self.id()))
                .next_step("Its members claim its tasks. To end it, use `coppice team stop` or `coppice team rm`."));
        }
        Ok(())
    }

    /// A toast, and a desktop notification.
    pub fn tell_user(&self, variant: Variant, what: &str, message: String) -> ApiResult<()> {
        let title = format!("{what}: {}", self.run.record.title);
        self.tx.post_notice(Notice::new(variant, &title, &message))?;
        self.tx.record_orchestration(OrchestrationEvent::RunAttention { run: self.id(), title, message });
        Ok(())
    }

    fn derive_status(&mut self, earlier: RunStatus) -> ApiResult<()> {
        let run = &mut self.run.record;
        run.status = status_of(run);
        match (run.status, run.running_since) {
            (RunStatus::Running, since) => run.running_since = since.or(Some(now())),
            (_, Some(since)) => (run.active_ms, run.running_since) = (run.active_ms + (now() - since).max(0), None),
            (_, None) => {}
        }
        let run = &self.run.record;
        match run.status {
            status if status == earlier || run.team.is_some() => Ok(()),
            RunStatus::Completed => {
                self.tell_user(Variant::Success, "Run completed", format!("Its work is on {}.", run.branch))
            }
            RunStatus::Blocked if earlier == RunStatus::Running && run.counts.failed > 0 => self.tell_user(
                Variant::Warning,
                "Run blocked",
                "It can go no further until a failed task is retried.".into(),
            ),
            _ => Ok(()),
        }
    }
}
