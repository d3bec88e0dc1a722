import { expect, test } from "vitest";
import { mayChange } from "./changes";

const matters = (kind, record) =>
  mayChange({ event: `${kind}.changed`, data: { [kind]: record } }, (id) => id === "listed");

test("the inbox is read again when something enters or leaves it", () => {
  expect(matters("task", { id: "other", status: "failed" })).toBe(true);
  expect(matters("task", { id: "listed", status: "ready" })).toBe(true);
  expect(matters("dispatch", { id: "other", state: "stalled" })).toBe(true);
  expect(matters("dispatch", { id: "listed", state: "ready" })).toBe(true);
  expect(matters("mail", { kind: "question" })).toBe(true);
  expect(matters("run", { status: "cancelled" })).toBe(true);
});

test("a run's ordinary progress leaves it alone", () => {
  expect(matters("task", { id: "other", status: "completed" })).toBe(false);
  expect(matters("dispatch", { id: "other", state: "merging" })).toBe(false);
  expect(matters("mail", { kind: "result" })).toBe(false);
  expect(matters("run", { status: "running" })).toBe(false);
});
