// The worktree records. They load after the first frame, so that their number never slows a launch.
import { signal } from "@preact/signals";
import { asProblem, call } from "../api/client";
import type { Event, Problem, Session, Worktree, WorktreeId } from "../api/generated";
import { without } from "../state/live";
import { onEvents } from "../state/store";

type Records = ReadonlyMap<WorktreeId, Worktree>;

export const worktrees = signal<Records>();
export const worktreesProblem = signal<Problem>();

function applyEvent(records: Records, { event, data }: Event): Records {
  if (event === "worktree.changed") return new Map(records).set(data.worktree.id, data.worktree);
  return event === "worktree.forgotten" ? without(records, data.id) : records;
}

export async function loadWorktrees() {
  const meanwhile: Event[] = [];
  const stopCollecting = onEvents((events) => meanwhile.push(...events));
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

/** The one that Coppice made for the session, or the listed one that it was started in. */
export function worktreeOf({ worktree, spawnedCwd }: Session): Worktree | undefined {
  if (worktree) return worktrees.value?.get(worktree.id);
  return [...(worktrees.value?.values() ?? [])].find(({ path, removedAt }) => path === spawnedCwd && !removedAt);
}

onEvents((events) => {
  if (worktrees.value) worktrees.value = events.reduce(applyEvent, worktrees.value);
});
