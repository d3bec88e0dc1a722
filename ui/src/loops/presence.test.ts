import { expect, test } from "vitest";
import { canResume, withLoopsFolded } from "./presence";

function shown(loop, own = {}, child = {}) {
  const sessions = [
    { key: "own", status: "idle", unread: false, ...own },
    { key: "child", status: "idle", unread: false, loopId: "loop", parentKey: "own", ...child },
    { key: "other", status: "idle", unread: false },
  ];
  return withLoopsFolded(
    new Map(sessions.map((each) => [each.key, each])),
    loop ? [{ sessionKey: "own", ...loop }] : [],
  );
}

test("a loop's children are never listed, even once it has ended", () => {
  expect([...shown({ status: "running" }).keys()]).toEqual(["own", "other"]);
  expect([...shown(undefined).keys()]).toEqual(["own", "other"]);
});

test.each([
  ["between turns", { status: "running" }, {}, {}, "working"],
  ["backing off after an error", { status: "running" }, { status: "failed" }, {}, "working"],
  ["verifying", { status: "verifying" }, {}, {}, "working"],
  ["with a child that asks", { status: "running", workerKey: "child" }, {}, { status: "waiting" }, "waiting"],
  ["paused by itself", { status: "paused", needsUser: true }, {}, {}, "waiting"],
  ["paused by the user", { status: "paused" }, {}, {}, "idle"],
  ["paused while its child finishes", { status: "paused", workerKey: "child" }, {}, { status: "working" }, "working"],
])("a session whose loop is %s", (_, loop, own, child, status) => {
  const sessions = shown(loop, own, child);
  expect([sessions.get("own").status, sessions.get("other").status]).toEqual([status, "idle"]);
});

test("a child's unread turn is its parent's", () => {
  expect(shown({ status: "paused", workerKey: "child" }, {}, { unread: true }).get("own").unread).toBe(true);
});

test("a paused loop and a rebound one can be resumed", () => {
  const loops = [{ status: "paused" }, { status: "running", reason: "Moved" }, { status: "running" }];
  expect([...loops, { status: "failed", reason: "Why" }].map(canResume)).toEqual([true, true, false, false]);
});
