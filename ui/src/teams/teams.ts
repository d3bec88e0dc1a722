// The teams, for the sidebar and the inbox. What keeps them current is loaded once a run has a team.
import { computed, signal } from "@preact/signals";
import type { Run, Session, Team, TeamId } from "../api/generated";
import { runs } from "../runs/runs";
import { holds } from "./membership";

export const teams = signal<ReadonlyMap<TeamId, Team>>(new Map());

/** As one string, so that it changes only when a team comes or goes. */
export const teamIds = computed(() => [...runs.value.values()].flatMap(({ team }) => team ?? []).join(" "));

export const teamOfRun = (run?: Run) => teams.value.get(run?.team ?? "");

export const teamOfSession = (session: Session) => [...teams.value.values()].find((team) => holds(team, session));

/** One that the user has paused waits for nobody. */
export const teamsNeedingUser = computed(() =>
  [...teams.value.values()].filter(
    ({ status, needsUser, run }) => status === "orphaned" || (needsUser && runs.value.get(run)?.status !== "paused"),
  ),
);
