// Totals and collisions for the sessions in view and the latest others. One call waits in the engine for the next change.
import { computed, effect, signal } from "@preact/signals";
import { call } from "../api/client";
import type { Session, Summary } from "../api/generated";
import { besideSession } from "../session/beside";
import { generation, selectedSession, sessions } from "../state/store";
import { sessionsIn, worktrees } from "../worktrees/worktrees";

const MOST_FOLLOWED = 50;

const summary = signal<Summary>();
const returns = signal(0);

export const totals = computed(() => new Map(summary.value?.sessions.map((each) => [each.sessionKey, each])));

/** The sessions of one comparison are meant to differ. */
export function collisionsOf({ worktree, comparison }: Session) {
  return (summary.value?.collisions ?? []).flatMap(({ worktrees: pair, files }) => {
    const other = worktree && pair.includes(worktree.id) && sessionsIn(pair.find((id) => id !== worktree.id))[0];
    return other && !(comparison && other.comparison === comparison) ? [{ other, files }] : [];
  });
}

/** As text, so that it changes only when the engine should look afresh: a merge moves a base, which no watch sees. */
const followed = computed(() => {
  const recent = [...sessions.value.values()]
    .filter(({ worktree }) => worktree)
    .sort((a, b) => b.updatedAt - a.updatedAt);
  const all = new Set([selectedSession.value, besideSession.value, ...recent.slice(0, MOST_FOLLOWED)]);
  const describe = ({ key, worktree }: Session) =>
    `${key} ${worktree?.id} ${worktrees.value?.get(worktree?.id ?? "")?.merged?.commit}`;
  return [...all]
    .filter((session) => session !== undefined)
    .map(describe)
    .sort()
    .join("\n");
});

async function follow(sessionKeys: string[], wanted: () => boolean) {
  for (let after; wanted(); after = summary.peek()?.version) {
    const answer: Summary = await call("changes.summary", { sessionKeys, after });
    if (wanted() && answer.version !== summary.peek()?.version) summary.value = answer;
  }
}

export function followChanges() {
  const onFocus = () => returns.value++;
  addEventListener("focus", onFocus);
  const stop = effect(() => {
    let wanted = generation.value + returns.value > 0;
    const keys = followed.value.split("\n").flatMap((line) => line.split(" ", 1)[0] || []);
    // Figures that are no longer followed would go stale.
    follow(keys, () => wanted).catch(() => wanted && (summary.value = undefined));
    return () => void (wanted = false);
  });
  return () => (stop(), removeEventListener("focus", onFocus));
}
