// All that waits for the user. The engine says what belongs, and is asked again when an event may have changed that.
import { computed, signal } from "@preact/signals";
import { asProblem, call } from "../api/client";
import type { Inbox, Problem } from "../api/generated";
import { loopsNeedingUser } from "../loops/loops";
import { approvals, onEvents, sessions } from "../state/store";
import { teamsNeedingUser } from "../teams/teams";
import { mayChange } from "./changes";

export const inbox = signal<Inbox>();
export const inboxProblem = signal<Problem>();

const items = computed(() => {
  const { gates = [], questions = [], stalled = [], failed = [] } = inbox.value ?? {};
  return [...gates, ...questions, ...stalled, ...failed];
});

/** Until the user has looked. A run speaks for its own workers, whose turns are never unread. */
export const failedSessions = computed(() =>
  [...sessions.value.values()].filter(({ problem, unread }) => problem && unread),
);

export const inboxCount = computed(
  () =>
    approvals.value.length +
    loopsNeedingUser.value.length +
    teamsNeedingUser.value.length +
    failedSessions.value.length +
    items.value.length,
);
export const runsWaiting = computed(() => new Set(items.value.map(({ run }) => run)));

let loading = false;
let outdated = false;

export async function loadInbox() {
  outdated = true;
  if (loading) return;
  loading = true;
  while (outdated) {
    outdated = false;
    try {
      inbox.value = await call("orchestration.inbox", {});
      inboxProblem.value = undefined;
    } catch (error) {
      inboxProblem.value = asProblem(error);
    }
  }
  loading = false;
}

onEvents((events) => {
  const listed = new Set(items.value.map(({ id }) => id));
  // The answer on its way may list anything.
  const isListed = (id: string) => loading || listed.has(id);
  if (events.some((event) => mayChange(event, isListed))) void loadInbox();
});
