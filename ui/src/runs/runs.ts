// Every run, for the sidebar. They load after the first frame.
import { computed } from "@preact/signals";
import { call } from "../api/client";
import type { Event, GraphId, Run } from "../api/generated";
import { without } from "../state/live";
import { page, type Page } from "../state/view";
import { mirror } from "./mirror";

type Records = ReadonlyMap<GraphId, Run>;

const PAGE_PREFIX = "run:";

function applyEvent(records: Records, { event, data }: Event): Records {
  if (event === "run.changed") return new Map(records).set(data.run.id, data.run);
  return event === "run.forgotten" ? without(records, data.id) : records;
}

const all = mirror<Records>(
  () =>
    call("orchestration.runList", {}).then(({ runs, seq }) => ({
      seq,
      value: new Map(runs.map((run) => [run.id, run])),
    })),
  (records, events) => events.reduce(applyEvent, records),
);

export const loadRuns = all.load;
export const runsProblem = all.problem;

/** Oldest first. */
export const runs = computed<Records>(() => all.value.value ?? new Map());

export const shownRun = computed(() =>
  page.value?.startsWith(PAGE_PREFIX) ? page.value.slice(PAGE_PREFIX.length) : undefined,
);

export const openRun = (id: GraphId) => void (page.value = `${PAGE_PREFIX}${id}` as Page);
