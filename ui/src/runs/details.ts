// One run's tasks, attempts, mail and gates, and how events change them. What an event leaves alone keeps its identity.
import type { Dispatch, Event, Gate, GraphId, Mail, RunDetails, Task, TaskId } from "../api/generated";

export interface Details {
  /** Oldest first, as are the lists below. */
  tasks: ReadonlyMap<TaskId, Task>;
  /** Replaced only when a task comes, goes or changes its dependencies, which is when the graph is laid out. */
  shape: readonly Pick<Task, "id" | "deps">[];
  attempts: ReadonlyMap<TaskId, readonly Dispatch[]>;
  mail: readonly Mail[];
  gates: readonly Gate[];
}

export const MAIL_KEPT = 200;

export function fromAnswer({ tasks, dispatches, mail, gates }: RunDetails): Details {
  const attempts = new Map<TaskId, Dispatch[]>();
  for (const attempt of dispatches) attempts.set(attempt.task, [...(attempts.get(attempt.task) ?? []), attempt]);
  return { tasks: new Map(tasks.map((task) => [task.id, task])), shape: tasks, attempts, mail, gates };
}

function withRecord<T extends { id: string }>(list: readonly T[], record: T): T[] {
  const at = list.findIndex(({ id }) => id === record.id);
  return at < 0 ? [...list, record] : list.with(at, record);
}

/** Each map is copied at most once, however many events there are. */
export function applyEvents(run: GraphId, details: Details, events: Event[]): Details {
  let tasks: Map<TaskId, Task> | undefined;
  let attempts: Map<TaskId, readonly Dispatch[]> | undefined;
  let { mail, gates } = details;
  let reshaped = false;

  for (const { event, data } of events) {
    if (event === "task.changed" && data.task.run === run) {
      tasks ??= new Map(details.tasks);
      reshaped ||= tasks.get(data.task.id)?.deps.join() !== data.task.deps.join();
      tasks.set(data.task.id, data.task);
    } else if (event === "task.removed" && data.run === run) {
      tasks ??= new Map(details.tasks);
      tasks.delete(data.id);
      reshaped = true;
    } else if (event === "dispatch.changed" && data.dispatch.run === run) {
      attempts ??= new Map(details.attempts);
      attempts.set(data.dispatch.task, withRecord(attempts.get(data.dispatch.task) ?? [], data.dispatch));
    } else if (event === "mail.changed" && data.mail.run === run) {
      const tooOld = mail.length === MAIL_KEPT && data.mail.createdAt < mail[0]!.createdAt;
      if (!tooOld) mail = withRecord(mail, data.mail).slice(-MAIL_KEPT);
    } else if (event === "gate.changed" && data.gate.run === run) {
      gates = withRecord(gates, data.gate);
    }
  }

  if (!tasks && !attempts && mail === details.mail && gates === details.gates) return details;
  const shape = reshaped ? [...tasks!.values()] : details.shape;
  return { tasks: tasks ?? details.tasks, shape, attempts: attempts ?? details.attempts, mail, gates };
}

export const latestAttempt = ({ attempts }: Details, task: TaskId) => attempts.get(task)?.at(-1);

export const isLive = ({ status }: Dispatch) => status === "dispatched";

export const liveAttempts = ({ attempts }: Details) => [...attempts.values()].map((all) => all.at(-1)!).filter(isLive);

export const dependentsOf = ({ tasks }: Details, id: TaskId) =>
  [...tasks.values()].filter(({ deps }) => deps.includes(id));
