import { signal } from "@preact/signals";
import { asProblem, call } from "../api/client";
import type { Agent, Problem } from "../api/generated";
import { without } from "../state/live";
import { engineSessions, onEvents } from "../state/store";

export const agents = signal<readonly Agent[]>();
export const agentsProblem = signal<Problem>();

/** By agent: the latest line of an install under way, or why the last one failed. */
export const installs = signal<ReadonlyMap<string, { progress?: string; problem?: Problem }>>(new Map());

export const agentName = (id: string) => agents.value?.find((agent) => agent.id === id)?.name ?? id;

/** Asking for versions runs each agent's program. */
export async function loadAgents({ versions }: { versions: boolean }) {
  try {
    const found = await call("agents.list", { versions });
    const knownVersion = (id: string) => agents.value?.find((agent) => agent.id === id)?.version;
    agents.value = found.agents.map((agent) => ({ version: knownVersion(agent.id), ...agent }));
    agentsProblem.value = undefined;
  } catch (error) {
    agentsProblem.value = asProblem(error);
  }
}

export async function installAgent(id: string) {
  installs.value = new Map(installs.value).set(id, { progress: "Starting the install…" });
  try {
    const installed = await call("agents.install", { id });
    agents.value = agents.value?.map((agent) => (agent.id === id ? installed : agent));
    installs.value = without(installs.value, id);
  } catch (error) {
    installs.value = new Map(installs.value).set(id, { problem: asProblem(error) });
  }
}

onEvents((events) => {
  for (const { event, data } of events) {
    if (event === "session.options" && data.options.models.length > 0) {
      const id = engineSessions.value.get(data.sessionKey)?.agentId;
      agents.value = agents.value?.map((agent) =>
        agent.id === id ? { ...agent, models: data.options.models } : agent,
      );
    }
    if (event === "agent.installing" && installs.value.get(data.id)?.progress) {
      installs.value = new Map(installs.value).set(data.id, { progress: data.message });
    }
  }
});
