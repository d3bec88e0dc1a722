// The loops of each session. The live ones come with the snapshot, and the ended ones after the first frame.
import { computed } from "@preact/signals";
import { call } from "../api/client";
import type { Event, Loop, LoopId, Session, SessionKey } from "../api/generated";
import { mirror } from "../runs/mirror";
import { isBusy } from "../session/attention";
import { engineSessions, liveLoops } from "../state/store";
import { isActive } from "./presence";

type Records = ReadonlyMap<LoopId, Loop>;

const applyEvent = (records: Records, { event, data }: Event) =>
  event === "loop.changed" ? new Map(records).set(data.loop.id, data.loop) : records;

export const everyLoop = mirror<Records>(
  () =>
    call("loops.list", {}).then(({ loops, seq }) => ({ seq, value: new Map(loops.map((loop) => [loop.id, loop])) })),
  (records, events) => events.reduce(applyEvent, records),
);

export const loopsNeedingUser = computed(() => [...liveLoops.value.values()].filter(({ needsUser }) => needsUser));

export const liveLoopOf = (key: SessionKey) => [...liveLoops.value.values()].find((loop) => loop.sessionKey === key);

/** Oldest first. */
export const loopsOf = (key: SessionKey) =>
  [...(everyLoop.value.value?.values() ?? [])].filter((loop) => loop.sessionKey === key);

/** The session whose conversation the tab of `session` shows, as the engine has it. */
export function workerOf(session: Session): Session {
  const all = engineSessions.value;
  return all.get(liveLoopOf(session.key)?.workerKey ?? "") ?? all.get(session.key) ?? session;
}

/** The session whose tab shows `key`. */
export function tabOf(key: SessionKey): SessionKey {
  const session = engineSessions.value.get(key);
  return (session?.loopId && session.parentKey) || key;
}

/** There is a turn or a loop to interrupt. */
export function isAtWork(session: Session): boolean {
  const loop = liveLoopOf(session.key);
  return isBusy(workerOf(session)) || Boolean(loop && isActive(loop));
}
