import { batch } from "@preact/signals";
import { call, orderedCallsSettled } from "../api/client";
import type { Session, SessionDeleted, SessionKey, SessionsUpdate } from "../api/generated";
import { optimistically, selectedKey, sessions } from "../state/store";
import { page } from "../state/view";
import { leaveTab, openTab, userMoves } from "../tabs/actions";
import { reportFailure, showToast } from "../toasts/toasts";
import { nextNeedingUser } from "./attention";

export function updateSession(change: SessionsUpdate) {
  return call("sessions.update", change).catch(reportFailure("Could not change the session"));
}

export function interrupt(sessionKey: SessionKey) {
  return call("chat.abort", { sessionKey }).catch(reportFailure("Could not interrupt the agent"));
}

export function stopSession(key: SessionKey) {
  return call("sessions.stop", { key }).catch(reportFailure("Could not stop the agent"));
}

export function openNextNeedingUser() {
  const key = nextNeedingUser(sessions.value.values(), page.value ? undefined : selectedKey.value);
  if (key) openTab(key);
}

export function deleteSession({ key, title }: Session) {
  const offerUndo = (deleted: SessionDeleted) =>
    showToast({
      title: `Deleted “${title}”`,
      variant: deleted.worktreePreserved ? "warning" : "info",
      lines: describeDeletion(deleted),
      action: { label: "Undo", run: () => restoreSession(key) },
    });
  batch(() => {
    leaveTab(key);
    const gone = optimistically(
      [{ event: "session.closed", data: { sessionKey: key } }],
      orderedCallsSettled().then(() => call("sessions.delete", { key })),
    );
    gone.then(offerUndo, reportFailure(`Could not delete “${title}”`));
  });
}

/** A setup can make this slow, and someone who has gone on to another tab is left there. */
export function restoreSession(key: SessionKey) {
  const movesBefore = userMoves();
  return call("sessions.restore", { key }).then(
    () => userMoves() === movesBefore && openTab(key),
    reportFailure("Could not restore the session"),
  );
}

function describeDeletion({ worktreePreserved, preservedReason, dropped }: SessionDeleted): string[] {
  return [
    worktreePreserved && `Its worktree stays at \`${worktreePreserved.path}\`.`,
    preservedReason,
    dropped?.length ? `Not kept, as they can be rebuilt: ${dropped.map((path) => `\`${path}\``).join(", ")}` : "",
  ].filter((line): line is string => Boolean(line));
}
