import type { Member, Session, Team } from "../api/generated";

export const isLive = ({ status }: Team) => ["creating", "active", "shutdown_requested", "orphaned"].includes(status);

export const leads = ({ agentType }: Member) => agentType === "leader";

export const memberAt = (team: Team | undefined, handle?: string) =>
  team?.members.find(({ sessionKey }) => sessionKey && sessionKey === handle);

/** A lead that is older than its team is the user's own session, and leaves when the team ends. */
export const holds = (team: Team, { key, createdAt }: Session) =>
  Boolean(memberAt(team, key)) && (isLive(team) || createdAt >= team.createdAt);
