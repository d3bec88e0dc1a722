import { expect, test } from "vitest";
import { stillExpected } from "./expected";

const selected = (sessionKey) => ({ event: "tab.selected", data: { sessionKey } });
const changed = (session) => ({ event: "session.changed", data: { session } });

test("going to a tab and back is confirmed a step at a time", () => {
  const there = stillExpected([selected("b"), selected(undefined)], selected("b"));
  expect(there).toEqual([selected(undefined)]);
  expect(stillExpected(there, { event: "tab.selected", data: {} })).toEqual([]);
});

test("a selection that had no event goes with the next", () => {
  expect(stillExpected([selected("a"), selected("b")], selected("b"))).toEqual([]);
});

test("a deletion is confirmed only by the session being archived", () => {
  const deleted = [{ event: "session.closed", data: { sessionKey: "a" } }];
  expect(stillExpected(deleted, changed({ key: "a" }))).toBe(deleted);
  expect(stillExpected(deleted, changed({ key: "a", archivedAt: 1 }))).toEqual([]);
});
