// Keeps `teams` current. An event says only that a team has changed, so the team is read again.
import { batch, effect, signal } from "@preact/signals";
import { asProblem, call } from "../api/client";
import type { Event, Problem, TeamId } from "../api/generated";
import { runs } from "../runs/runs";
import { without } from "../state/live";
import { generation, onEvents } from "../state/store";
import { rereader } from "./rereader";
import { teamIds, teams } from "./teams";

const REST_MS = 200;

/** Why a team could not be read. */
export const teamProblems = signal<ReadonlyMap<TeamId, Problem>>(new Map());

async function read(teamRunId: TeamId) {
  const answer = await call("teams.get", { teamRunId }).catch(asProblem);
  const [others, problems] = [without(teams.value, teamRunId), without(teamProblems.value, teamRunId)];
  batch(() => {
    if (!("status" in answer)) problems.set(teamRunId, answer);
    const exists = "status" in answer && answer.status !== "deleted";
    teams.value = exists ? new Map(teams.value).set(teamRunId, answer) : others;
    teamProblems.value = problems;
  });
}

export const readTeams = rereader<TeamId>((ids) => Promise.all(ids.map(read)), REST_MS);

// Every team is read as its run comes and goes, and again after events were missed.
effect(() => {
  const listed = teamIds.value.split(" ").filter(Boolean);
  if (generation.value) readTeams([...teams.peek().keys(), ...listed]);
});

/** Mail changes what waits for a member, with no event for the team. */
function teamChangedBy({ event, data }: Event): TeamId | undefined {
  if (event === "team.changed") return data.teamRunId;
  return event === "mail.changed" ? runs.peek().get(data.mail.run ?? "")?.team : undefined;
}

onEvents((events) => readTeams(events.flatMap((event) => teamChangedBy(event) ?? [])));
