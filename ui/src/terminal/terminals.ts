// The engine's terminals, and which of them each session shows.
import { computed, effect, signal, untracked } from "@preact/signals";
import { call } from "../api/client";
import type { Event, SessionKey, Terminal, TerminalId } from "../api/generated";
import { mirror } from "../runs/mirror";
import { without } from "../state/live";
import { generation } from "../state/store";
import { painted } from "../state/view";
import { reportFailure } from "../toasts/toasts";

type Records = ReadonlyMap<TerminalId, Terminal>;

function applyEvent(records: Records, { event, data }: Event): Records {
  if (event === "terminal.changed") return new Map(records).set(data.terminal.handle, data.terminal);
  return event === "terminal.closed" ? without(records, data.handle) : records;
}

const listed = mirror<Records>(
  async () => {
    const open = (await call("terminals.list", {})).terminals;
    // Each event carries a whole record, so hearing one that the list already reflects does no harm.
    return { seq: 0, value: new Map(open.map((terminal) => [terminal.handle, terminal])) };
  },
  (records, events) => events.reduce(applyEvent, records),
);

export const terminals = computed<Records>(() => listed.value.value ?? new Map());

export async function loadTerminals() {
  await listed.load();
  if (listed.problem.value) reportFailure("Could not list the terminals")(listed.problem.value);
}

effect(() => void (generation.value && painted.value && untracked(loadTerminals)));

/** What the user chose for a session. Without a choice, its panel shows while it has a terminal. */
export interface Choice {
  shown?: boolean;
  selected?: TerminalId;
  /** The selected terminal is to get the keyboard. */
  focus?: boolean;
  /** A terminal is being opened. */
  opening?: boolean;
}

const choices = signal<ReadonlyMap<SessionKey, Choice>>(new Map());

export const choiceOf = (key: SessionKey) => choices.value.get(key) ?? {};

export function choose(key: SessionKey, change: Choice) {
  choices.value = new Map(choices.value).set(key, { ...choiceOf(key), ...change });
}

export const terminalsOf = (key: SessionKey) =>
  [...terminals.value.values()].filter(({ sessionKey }) => sessionKey === key);

export function isPanelShown(key: SessionKey): boolean {
  const { shown = true, opening = false } = choiceOf(key);
  return shown && (opening || terminalsOf(key).length > 0);
}
