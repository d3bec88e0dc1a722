import { batch } from "@preact/signals";
import { callInOrder } from "../api/client";
import type { Event, SessionKey } from "../api/generated";
import { optimistically, selectedKey, sessions, tabs } from "../state/store";
import { page } from "../state/view";
import { reportFailure } from "../toasts/toasts";
import { neighbour } from "./order";

const recentlyClosed: SessionKey[] = [];
let moves = 0;

/** Grows each time that the user, and not the engine, changes the selection. */
export const userMoves = () => moves;

/** With no key it shows the new-session box. */
export function openTab(sessionKey?: SessionKey) {
  batch(() => {
    page.value = undefined;
    select(sessionKey);
  });
}

export function closeTab(sessionKey: SessionKey) {
  recentlyClosed.push(sessionKey);
  batch(() => {
    leaveTab(sessionKey);
    const closed = callInOrder("tabs.close", { sessionKey });
    optimistically([{ event: "tab.retired", data: { sessionKey } }], closed).catch(
      reportFailure("Could not close the tab"),
    );
  });
}

export function reopenTab() {
  const key = recentlyClosed.findLast((closed) => sessions.value.has(closed) && !tabs.value.includes(closed));
  if (key) openTab(key);
}

/** Moves the selection off a tab that is about to go. */
export function leaveTab(sessionKey: SessionKey) {
  if (selectedKey.value === sessionKey) select(neighbour(tabs.value, sessionKey));
}

function select(sessionKey?: SessionKey) {
  if (sessionKey === selectedKey.value) return;
  moves++;
  const selected: Event = { event: "tab.selected", data: { sessionKey } };
  const change =
    sessionKey && !tabs.value.includes(sessionKey)
      ? optimistically(
          [{ event: "tab.published", data: { sessionKey } }, selected],
          callInOrder("tabs.open", { sessionKey }),
        )
      : optimistically([selected], callInOrder("tabs.select", { sessionKey }));
  change.catch(reportFailure("Could not open the tab"));
}

export function moveTab(sessionKey: SessionKey, before?: SessionKey) {
  return callInOrder("tabs.move", { sessionKey, before }).catch(reportFailure("Could not move the tab"));
}

export function shiftTab(sessionKey: SessionKey, step: 1 | -1) {
  const at = tabs.value.indexOf(sessionKey);
  return moveTab(sessionKey, tabs.value[step > 0 ? at + 2 : Math.max(0, at - 1)]);
}

export function pinTab(sessionKey: SessionKey, pinned: boolean) {
  return callInOrder("tabs.pin", { sessionKey, pinned }).catch(reportFailure("Could not pin the tab"));
}
