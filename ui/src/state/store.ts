// The one place where the engine's events enter the window.
import { batch, computed, signal } from "@preact/signals";
import { asProblem } from "../api/client";
import { follow, type Sequenced } from "../api/events";
import type { Event, Problem } from "../api/generated";
import { withLoopsFolded } from "../loops/presence";
import { stillExpected } from "./expected";
import { applyEvent, fromSnapshot, nothingLive } from "./live";
import { page } from "./view";

/** Events travel apart from a call's answer. With none after this long, the call changed nothing. */
const EVENT_LAG_MS = 3000;

const confirmed = signal(nothingLive);
const expected = signal<readonly Event[]>([]);
const live = computed(() => expected.value.reduce(applyEvent, confirmed.value));

export const liveLoops = computed(() => live.value.loops);
/** As the engine has them, with the children of loops. */
export const engineSessions = computed(() => live.value.sessions);
/** As the user sees them. */
export const sessions = computed(() => withLoopsFolded(engineSessions.value, liveLoops.value.values()));
export const tabs = computed(() => live.value.tabs);
export const pinnedTabs = computed(() => live.value.pinned);
export const storedDrafts = computed(() => live.value.drafts);
export const approvals = computed(() => live.value.approvals);
export const projects = computed(() => live.value.projects);
export const selectedKey = computed(() => live.value.selected);
export const selectedSession = computed(() => sessions.value.get(selectedKey.value ?? ""));

/** Counts the snapshots taken. What was loaded apart from the snapshot is loaded again when this changes. */
export const generation = signal(0);
export const connectionProblem = signal<Problem>();

const listeners = new Set<(events: Sequenced[]) => void>();

/** For what the snapshot does not hold. It returns the function that stops listening. */
export function onEvents(listener: (events: Sequenced[]) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Resolves once there is something to draw: the snapshot or a problem. */
export function connect(): Promise<void> {
  return new Promise((drawable) => {
    void follow({
      onSnapshot(snapshot) {
        batch(() => {
          confirmed.value = fromSnapshot(snapshot);
          connectionProblem.value = undefined;
          generation.value++;
        });
        drawable();
      },
      onEvents(events) {
        batch(() => {
          confirmed.value = events.reduce(applyEvent, confirmed.value);
          confirm(events);
          for (const listener of listeners) listener(events);
        });
      },
      onFailure(error) {
        connectionProblem.value = asProblem(error);
        drawable();
      },
    });
  });
}

function confirm(events: Event[]) {
  // The selection also moves when the engine closes the selected tab, which nobody asked to see.
  const closesTab = events.some(({ event }) => event === "tab.hidden");
  for (const heard of events) {
    const rest = stillExpected(expected.value, heard);
    // The tray or the command line has asked for a session, which no page may cover.
    const fromOutside = heard.event === "tab.selected" && rest === expected.value && !closesTab;
    if (fromOutside || heard.event === "window.requested") page.value = undefined;
    expected.value = rest;
  }
}

/** Shows `events` at once, as if the engine had sent them, and takes them back if `request` fails. */
export async function optimistically<T>(events: Event[], request: Promise<T>): Promise<T> {
  const forget = () => (expected.value = expected.value.filter((event) => !events.includes(event)));
  expected.value = [...expected.value, ...events];
  try {
    const result = await request;
    setTimeout(forget, EVENT_LAG_MS);
    return result;
  } catch (error) {
    forget();
    throw error;
  }
}
