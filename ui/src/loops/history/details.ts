import type { Event, LoopDetails } from "../../api/generated";

export function applyEvents(details: LoopDetails, events: readonly Event[]): LoopDetails {
  let { iterations } = details;
  for (const { event, data } of events) {
    if (event !== "loop.iteration" || data.id !== details.loop.id) continue;
    iterations = iterations.toSpliced(data.iteration.number - 1, 1, data.iteration);
  }
  return iterations === details.iterations ? details : { ...details, iterations };
}
