import { signal } from "@preact/signals";
import { call } from "../api/client";
import type { Dispatch, GraphId, Run, SessionKey, Task, TaskId } from "../api/generated";
import { restoreSession } from "../session/actions";
import { sessions } from "../state/store";
import { dialog } from "../state/view";
import { openTab } from "../tabs/actions";
import { reportFailure, showToast } from "../toasts/toasts";
import { loadWorktrees, worktrees } from "../worktrees/worktrees";
import { latestAttempt, type Details } from "./details";
import { openRun } from "./runs";

/** It outlasts a visit to a worker's chat. */
export const selectedTask = signal<TaskId>();

export const selectTask = (id?: TaskId) => void (selectedTask.value = id);

export function showTask(run: GraphId, id?: TaskId) {
  selectTask(id);
  openRun(run);
}

/** A finished worker is in the archive, and comes back from it. */
export async function openChat(key: SessionKey) {
  if (sessions.value.has(key)) openTab(key);
  else await restoreSession(key);
}

export function openWorkerOf(details: Details, task: TaskId = "") {
  const key = latestAttempt(details, task)?.sessionKey;
  if (key) void openChat(key);
}

export function pauseRun({ id }: Run) {
  return call("orchestration.runPause", { run: id }).catch(reportFailure("Could not pause the run"));
}

export function resumeRun({ id }: Run) {
  return call("orchestration.runResume", { run: id }).catch(reportFailure("Could not resume the run"));
}

export function retryTask({ id }: Task) {
  return call("orchestration.taskUpdate", { task: id, status: "ready" }).catch(
    reportFailure("Could not retry the task"),
  );
}

export function markFailed({ id }: Task) {
  return call("orchestration.taskUpdate", { task: id, status: "failed" }).catch(
    reportFailure("Could not mark the task"),
  );
}

export async function startWorker({ id }: Task, agent: string) {
  try {
    const { state, error, nextSteps = [] } = await call("orchestration.workerStart", { task: id, agent });
    if (state === "failed")
      showToast({ title: "The worker did not start", variant: "error", lines: [error ?? "", ...nextSteps] });
  } catch (error) {
    reportFailure("Could not start a worker")(error);
  }
}

export function endAttempt({ id }: Dispatch, how: "Stop" | "Release" | "Abandon") {
  return call(`orchestration.worker${how}`, { dispatch: id }).catch(
    reportFailure(`Could not ${how.toLowerCase()} the worker`),
  );
}

export function removeTask(task: Task, dependents: Task[]) {
  const undo = () => addBack(task, dependents).catch(reportFailure("Could not undo all of the removal"));
  return call("orchestration.taskRemove", { task: task.id }).then(
    () => showToast({ title: `Removed “${task.title}”`, variant: "info", action: { label: "Undo", run: undo } }),
    reportFailure("Could not remove the task"),
  );
}

/** The plan may have changed since the removal, so it is read again. */
async function addBack({ run, spec, deps, agent, check }: Task, dependents: Task[]) {
  const { tasks } = await call("orchestration.taskList", { run });
  const current = new Map(tasks.map((task) => [task.id, task]));
  const { task } = await call("orchestration.taskCreate", {
    run,
    spec,
    deps: deps.filter((id) => current.has(id)),
    agent,
    check,
  });
  for (const dependent of dependents.flatMap(({ id }) => current.get(id) ?? [])) {
    await call("orchestration.taskEdit", { task: dependent.id, deps: [...dependent.deps, task.id] });
  }
}

/** The worktree through which the run's branch is merged, once there is one. */
export function worktreeOf({ branch, projectRoot }: Run) {
  const holders = [...(worktrees.value?.values() ?? [])].filter(
    (each) => each.branch === branch && each.repoRoot === projectRoot,
  );
  return holders.find(({ removedAt }) => !removedAt) ?? holders.at(-1);
}

export async function reviewBranch(run: Run) {
  try {
    if (!worktrees.value) await loadWorktrees();
    const known = worktreeOf(run);
    if (known?.removedAt) await call("worktrees.restore", { id: known.id });
    const { id } =
      known ??
      (await call("worktrees.create", { repoRoot: run.projectRoot, branch: run.branch, baseRef: run.baseRef }));
    dialog.value = { type: "merge", id, title: run.title };
  } catch (error) {
    reportFailure("Could not open the run's branch")(error);
  }
}
