// How runs, tasks and attempts are marked and named.
import type { Dispatch, Run, RunStatus, Session, SessionKey, Task, TaskStatus, WorkerState } from "../api/generated";
import type { State } from "../components/StateMark";
import type { Details } from "./details";

export interface Standing {
  state: State;
  label: string;
}

type Sessions = ReadonlyMap<SessionKey, Session>;

export const NEEDS_YOU: Standing = { state: "waiting", label: "Needs you" };
const COMPLETED: Standing = { state: "done", label: "Completed" };
const FAILED: Standing = { state: "failed", label: "Failed" };
export const PAUSED: Standing = { state: "idle", label: "Paused" };

const RUNS: Record<RunStatus, Standing> = {
  planning: { state: "waiting", label: "Plan to review" },
  open: { state: "idle", label: "Open" },
  running: { state: "working", label: "Running" },
  blocked: NEEDS_YOU,
  paused: PAUSED,
  completed: COMPLETED,
  cancelled: { state: "idle", label: "Cancelled" },
};

const TASKS: Record<TaskStatus, Standing> = {
  pending: { state: "idle", label: "Pending" },
  ready: { state: "idle", label: "Ready" },
  dispatched: { state: "working", label: "Working" },
  blocked: { state: "idle", label: "Blocked" },
  completed: COMPLETED,
  failed: FAILED,
};

const WORKERS: Record<WorkerState, Standing> = {
  starting: { state: "working", label: "Starting" },
  outcome_unknown: { state: "working", label: "No sign of life yet" },
  ready: TASKS.dispatched,
  stalled: { state: "waiting", label: "Stalled" },
  reported: { state: "working", label: "Waiting to merge" },
  merging: { state: "working", label: "Merging" },
};

const ENDED = { completed: COMPLETED, failed: FAILED, released: { state: "idle", label: "Released" } } as const;

export const hasEnded = ({ status }: Run) => status === "completed" || status === "cancelled";

export const taskTotal = ({ counts }: Run) => Object.values(counts).reduce((sum, amount) => sum + amount, 0);

/** `waiting` says that the inbox holds something of this run's. */
export function runStanding(run: Run, sessions: Sessions, waiting: boolean): Standing {
  if (run.status === "planning") {
    const coordinator = sessions.get(run.coordinator)?.status;
    if (coordinator === "starting" || coordinator === "working") return { state: "working", label: "Planning" };
    if (coordinator === "failed") return { state: "failed", label: "Planning failed" };
    if (coordinator === "waiting" || taskTotal(run) === 0) return NEEDS_YOU;
  }
  if (waiting && (run.status === "running" || run.status === "open")) return NEEDS_YOU;
  return run.status === "open" && run.counts.dispatched > 0 ? TASKS.dispatched : RUNS[run.status];
}

export function attemptStanding(
  { status, state = "ready", sessionKey }: Dispatch,
  run: Run,
  sessions: Sessions,
): Standing {
  if (status !== "dispatched") return ENDED[status];
  const worker = sessions.get(sessionKey ?? "")?.status;
  if (worker === "waiting") return NEEDS_YOU;
  const held = run.status === "paused" && (state === "ready" || state === "reported") && worker !== "working";
  return held ? PAUSED : WORKERS[state];
}

export function taskStanding(
  { id, status }: Task,
  run: Run,
  { attempts, gates }: Details,
  sessions: Sessions,
): Standing {
  if (status === "completed" || status === "failed") return TASKS[status];
  if (run.status === "cancelled") return RUNS.cancelled;
  if (gates.some((gate) => gate.task === id && gate.resolution === undefined)) return NEEDS_YOU;
  const attempt = attempts.get(id)?.at(-1);
  return attempt?.status === "dispatched" ? attemptStanding(attempt, run, sessions) : TASKS[status];
}
