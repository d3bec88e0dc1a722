// How a team and its members are marked and named, and what can be done with them.
import type { Member, MemberStatus, Run, Session, SessionKey, Team, TeamEnding, TeamStatus } from "../api/generated";
import { NEEDS_YOU, PAUSED, type Standing } from "../runs/standing";
import { isBusy, stateOf } from "../session/attention";
import { isLive } from "./membership";

type Sessions = ReadonlyMap<SessionKey, Session>;

const WORKING: Standing = { state: "working", label: "Working" };
const STARTING: Standing = { state: "working", label: "Starting" };

const TEAMS: Record<TeamStatus, Standing> = {
  creating: STARTING,
  active: WORKING,
  failed: { state: "failed", label: "Failed" },
  shutdown_requested: { state: "working", label: "Winding down" },
  finished: { state: "idle", label: "Finished" },
  orphaned: { state: "waiting", label: "No lead" },
  deleting: { state: "idle", label: "Deleting" },
  deleted: { state: "idle", label: "Deleted" },
};

const ENDINGS: Record<TeamEnding, Standing> = {
  done: { state: "done", label: "Done" },
  gave_up: { state: "failed", label: "Gave up" },
  shutdown: { state: "idle", label: "Stopped" },
  message_bound: { state: "failed", label: "Out of messages" },
  turn_bound: { state: "failed", label: "Out of turns" },
  time_bound: { state: "failed", label: "Out of time" },
};

const MEMBERS: Record<MemberStatus, Standing> = {
  pending: { state: "idle", label: "Not started" },
  running: WORKING,
  idle: { state: "idle", label: "Idle" },
  errored: { state: "failed", label: "Failed" },
  completed: { state: "done", label: "Done" },
  shutdown_approved: { state: "idle", label: "Finished" },
};

/** `waiting` says that the inbox holds something of the team's run. */
export function teamStanding(team: Team, run: Run, sessions: Sessions, waiting: boolean): Standing {
  const { status, ending, members } = team;
  if (status === "finished" && ending) return ENDINGS[ending];
  if (!isLive(team) || status === "orphaned") return TEAMS[status];
  if (members.some(({ sessionKey = "" }) => sessions.get(sessionKey)?.status === "waiting")) return NEEDS_YOU;
  if (status === "shutdown_requested") return TEAMS[status];
  if (run.status === "paused") return PAUSED;
  return team.needsUser || waiting ? NEEDS_YOU : TEAMS[status];
}

export function memberStanding(member: Member, team: Team, sessions: Sessions): Standing {
  const session = sessions.get(member.sessionKey ?? "");
  if (session?.status === "waiting") return NEEDS_YOU;
  // The session is the fresher of the two, and the user may go on with it after the team has ended.
  if (session && isBusy(session)) return session.status === "starting" ? STARTING : WORKING;
  if (session?.unread && stateOf(session) === "done") return { state: "done", label: "Done, unread" };
  if (member.status === "pending" && team.status === "creating") return STARTING;
  if (member.status === "idle" && member.pendingInjectedMessageIds.length > 0)
    return { state: "idle", label: "Waiting its turn" };
  return MEMBERS[member.status];
}

export const takesMail = (team: Team) => isLive(team) && team.status !== "shutdown_requested";

export function offers({ status }: Team, run: Run) {
  const paused = run.status === "paused";
  return {
    pause: status === "active" && !paused,
    resume: status === "orphaned" || (paused && (status === "active" || status === "creating")),
    stop: status === "active",
  };
}
