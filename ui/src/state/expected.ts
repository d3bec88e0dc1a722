// Changes that the window shows ahead of the engine, until the engine's own event confirms each.
import type { Event } from "../api/generated";

function subjectOf({ event, data }: Event): string {
  if (event === "session.changed" && data.session.archivedAt !== undefined) return `session.closed ${data.session.key}`;
  return `${event} ${"sessionKey" in data ? data.sessionKey : undefined}`;
}

/** What is still expected once `heard` has arrived. It is the same list if `heard` confirms nothing. */
export function stillExpected(expected: readonly Event[], heard: Event): readonly Event[] {
  const at = expected.findIndex((event) => subjectOf(event) === subjectOf(heard));
  if (at < 0) return expected;
  // An earlier selection that changed nothing had no event, and must not outlast this one.
  const superseded = ({ event }: Event) => event === "tab.selected" && heard.event === "tab.selected";
  return expected.filter((event, each) => each > at || (each < at && !superseded(event)));
}
