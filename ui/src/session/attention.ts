import type { Session, SessionKey } from "../api/generated";
import type { State } from "../components/StateMark";
import { cycle } from "../tabs/order";

export function stateOf({ status, unread }: Session): State {
  if (status === "starting") return "working";
  return status === "idle" && unread ? "done" : status;
}

export const isBusy = ({ status }: Session) => status === "working" || status === "waiting" || status === "starting";

/** It waits for an answer, or has an outcome that the user has not seen. */
export const needsUser = ({ status, unread }: Session) =>
  status === "waiting" || (unread && (status === "idle" || status === "failed"));

const URGENCY: State[] = ["waiting", "failed", "done"];

/** Questions first, since their agents are held up; then failures; then finished work. */
export function needingUser(sessions: Iterable<Session>): Session[] {
  const urgency = (session: Session) => URGENCY.indexOf(stateOf(session));
  return [...sessions].filter(needsUser).sort((a, b) => urgency(a) - urgency(b));
}

export function nextNeedingUser(sessions: Iterable<Session>, current?: SessionKey): SessionKey | undefined {
  return cycle(
    needingUser(sessions).map(({ key }) => key),
    current,
    1,
  );
}
