// The worktree records. They load after the first frame, so that their number never slows a launch.
import { signal } from "@preact/signals";
import { asProblem, call } from "../api/client";
import type { Event, Problem, Worktree, WorktreeId } from "../api/generated";
import { without } from "../state/live";
import { onEvents, sessions } from "../state/store";

type Records = ReadonlyMap<WorktreeId, Worktree>;

export const worktrees = signal<Records>();
export const worktreesProblem = signal<Problem>();

function applyEvent(records: Records, { event, data }: Event): Records {
  if (event === "worktree.changed") return new Map(records).set(data.worktree.id, data.worktree);
  return event === "worktree.forgotten" ? without(records, data.id) : records;
}

export async function loadWorktrees() {
  const meanwhile: Event[] = [];
  const stopCollecting = onEvents((events) => events.forEach((event) => meanwhile.push(event)));
  try {
    const listed = await call("worktrees.list", {});
    worktrees.value = meanwhile.reduce(applyEvent, new Map(listed.worktrees.map((record) => [record.id, record])));
    worktreesProblem.value = undefined;
  } catch (error) {
    worktreesProblem.value = asProblem(error);
  } finally {
    stopCollecting();
  }
}

export const sessionsIn = (id?: WorktreeId) =>
  [...sessions.value.values()].filter(({ worktree }) => id && worktree?.id === id);

onEvents((events) => {
  if (worktrees.value) worktrees.value = events.reduce(applyEvent, worktrees.value);
});
