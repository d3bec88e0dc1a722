import { sessions } from "../state/store";
import { memberAt } from "../teams/membership";
import { teamOfRun } from "../teams/teams";
import type { Details } from "./details";
import { runs } from "./runs";

const USER = "user";

export const isSession = (handle: string) => handle !== USER && !handle.startsWith("term_");

/** Who a handle is, in words. A worker that has gone is known by its task. */
export function nameOf(handle: string, run?: string, details?: Details): string {
  if (handle === USER) return "You";
  const record = runs.value.get(run ?? "");
  const member = memberAt(teamOfRun(record), handle);
  if (member) return member.name;
  if (handle === record?.coordinator) return record.team ? "The next lead" : "Coordinator";
  const session = sessions.value.get(handle);
  if (session) return session.title;
  for (const [task, attempts] of details?.attempts ?? []) {
    if (attempts.some(({ to }) => to === handle)) return details?.tasks.get(task)?.title ?? "A worker";
  }
  return isSession(handle) ? "An archived session" : "A terminal";
}
