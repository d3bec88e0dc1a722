import { expect, test } from "vitest";
import { nextNeedingUser } from "./attention";

const sessions = [
  { key: "done", status: "idle", unread: true },
  { key: "read", status: "idle", unread: false },
  { key: "busy", status: "working", unread: true },
  { key: "failed", status: "failed", unread: true },
  { key: "asks", status: "waiting", unread: false },
];

test("the jump goes round questions, then failures, then finished work", () => {
  const from = ["read", "asks", "failed", "done"];
  expect(from.map((key) => nextNeedingUser(sessions, key))).toEqual(["asks", "failed", "done", "asks"]);
  expect(nextNeedingUser(sessions.slice(1, 3))).toBeUndefined();
});
