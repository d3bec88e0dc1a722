import type { Task, TaskStatus } from "../api/generated";

const LANE_OF: Record<TaskStatus, string> = {
  pending: "To do",
  blocked: "To do",
  ready: "To do",
  dispatched: "Claimed",
  completed: "Done",
  failed: "Failed",
};

/** The board's lanes in order, with ready tasks first. Failed tasks get a lane only when there are some. */
export function toLanes(tasks: Iterable<Task>): [string, Task[]][] {
  const readyFirst = [...tasks].sort((a, b) => Number(b.status === "ready") - Number(a.status === "ready"));
  const lanes = new Map(Object.values(LANE_OF).map((name): [string, Task[]] => [name, []]));
  for (const task of readyFirst) lanes.get(LANE_OF[task.status])!.push(task);
  return [...lanes].filter(([name, held]) => name !== LANE_OF.failed || held.length > 0);
}
