// A loop may work in child sessions, and rests between turns. The user sees one session, in the state of the whole.
import type { Loop, Session, SessionKey, SessionStatus } from "../api/generated";
import { isBusy } from "../session/attention";

export const isActive = ({ status }: Loop) => status === "running" || status === "verifying";
export const isLive = (loop: Loop) => isActive(loop) || loop.status === "paused";

/** A running loop has a reason only when it has been rebound, and waits. */
export const canResume = ({ status, reason }: Loop) => status === "paused" || (status === "running" && Boolean(reason));

function statusOf(loop: Loop, own: Session, worker: Session): SessionStatus {
  if (loop.needsUser || own.status === "waiting" || worker.status === "waiting") return "waiting";
  return isActive(loop) || isBusy(own) || isBusy(worker) ? "working" : worker.status;
}

export function withLoopsFolded(sessions: ReadonlyMap<SessionKey, Session>, loops: Iterable<Loop>) {
  const shown = new Map([...sessions].filter(([, { loopId }]) => !loopId));
  for (const loop of loops) {
    const own = shown.get(loop.sessionKey);
    if (!own) continue;
    const worker = sessions.get(loop.workerKey ?? "") ?? own;
    shown.set(own.key, { ...own, status: statusOf(loop, own, worker), unread: own.unread || worker.unread });
  }
  return shown;
}
