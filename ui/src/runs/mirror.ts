import { batch, signal } from "@preact/signals";
import { asProblem } from "../api/client";
import type { Sequenced } from "../api/events";
import type { Event, Problem } from "../api/generated";
import { onEvents } from "../state/store";

type Read<T> = () => Promise<{ seq: number; value: T }>;

/** A copy of something in the engine, read once and then kept current by the events that follow the reading. */
export function mirror<T>(read: Read<T>, apply: (value: T, events: Event[]) => T) {
  const value = signal<T>();
  const problem = signal<Problem>();
  let stopListening: (() => void) | undefined;

  async function load() {
    let hear = (events: Sequenced[]) => void meanwhile.push(events);
    const meanwhile: Sequenced[][] = [];
    stopListening?.();
    const stop = (stopListening = onEvents((events) => hear(events)));
    try {
      const reading = await read();
      if (stop !== stopListening) return;
      const isNews = ({ seq }: Sequenced) => seq > reading.seq;
      hear = (events) => void (value.value = apply(value.peek()!, events.filter(isNews)));
      batch(() => {
        value.value = apply(reading.value, meanwhile.flat().filter(isNews));
        problem.value = undefined;
      });
    } catch (error) {
      stop();
      if (stop === stopListening) problem.value = asProblem(error);
    }
  }

  return { value, problem, load, stop: () => void stopListening?.() };
}
