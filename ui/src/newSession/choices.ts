// What the new-session box shows: the user's picks, then the project's last session, then the defaults.
import type { Agent, PermissionMode, Project, ProjectDetails, SessionsCreate } from "../api/generated";

export type Place =
  | { type: "new"; base?: string }
  | { type: "branch"; branch?: string; base?: string }
  | { type: "folder" }
  | { type: "own"; path: string; name: string };

export interface Picks {
  cwd?: string;
  agentId?: string;
  /** The agents that get the same prompt, to compare. */
  rivals?: string[];
  place?: Place;
  /** `null` is the agent's default, picked on purpose. */
  model?: string | null;
  mode?: PermissionMode;
}

export interface Choices {
  cwd?: string;
  agentId?: string;
  place: Place;
  model?: string;
  mode: PermissionMode;
}

export interface Known {
  projects: readonly Project[];
  agents?: readonly Agent[];
  details?: ProjectDetails;
  defaultMode?: PermissionMode;
}

export const chosenFolder = (picks: Picks, projects: readonly Project[]) => picks.cwd ?? projects[0]?.root;

export function resolve(picks: Picks, { projects, agents, details, defaultMode }: Known): Choices {
  const cwd = chosenFolder(picks, projects);
  const last = projects.find(({ root }) => root === (details?.root ?? cwd));
  const agentId = picks.agentId ?? usableAgent((last ?? projects[0])?.agentId, agents);
  const lastModel = last?.agentId === agentId ? last?.model : undefined;
  return {
    cwd,
    agentId,
    place: withBase(picks.place ?? (last?.worktree === false ? { type: "folder" } : { type: "new" }), last, details),
    model: picks.model === undefined ? lastModel : (picks.model ?? undefined),
    mode: picks.mode ?? last?.permissionMode ?? defaultMode ?? "edit",
  };
}

function usableAgent(last: string | undefined, agents?: readonly Agent[]): string | undefined {
  if (!agents) return last;
  const available = agents.filter((agent) => agent.available).map(({ id }) => id);
  return last && available.includes(last) ? last : available[0];
}

function withBase(place: Place, last?: Project, details?: ProjectDetails): Place {
  if (place.type !== "new" || place.base) return place;
  const stillThere = last?.baseRef && (!details || details.branches.includes(last.baseRef));
  return { type: "new", base: stillThere ? last.baseRef : details?.branch };
}

export const needsRepository = ({ type }: Place) => type === "new" || type === "branch";

/** The parameters that start the session, or what the user has yet to choose. */
export function toRequest(
  { cwd, agentId, place, model, mode }: Choices,
  details?: ProjectDetails,
): SessionsCreate | string {
  if (!cwd) return "Choose a project first.";
  if (!agentId) return "Install an agent first.";
  if (details && details.kind !== "repository" && needsRepository(place)) return "Choose where to work first.";
  if (place.type === "branch" && !place.branch) return "Choose a branch first.";
  return {
    agentId,
    cwd: place.type === "own" ? place.path : cwd,
    worktree: needsRepository(place),
    worktreeBaseRef: "base" in place ? place.base : undefined,
    worktreeBranch: place.type === "branch" ? place.branch : undefined,
    model,
    permissionMode: mode,
  };
}
