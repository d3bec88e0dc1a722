import { expect, test } from "vitest";
import { groupByProject, shortList } from "./groups";

test("projects are in the order of their names, each with its newest session first", () => {
  const sessions = ["/a/Shop", "/z/blog", "/a/Shop"].map((projectRoot, key) => ({ key, projectRoot, createdAt: key }));
  const groups = groupByProject(sessions, [], [{ projectRoot: "/only-a-run" }]).map(({ name, sessions }) => [
    name,
    sessions.map(({ key }) => key),
  ]);
  expect(groups).toEqual([
    ["blog", [1]],
    ["only-a-run", []],
    ["Shop", [2, 0]],
  ]);
});

test("a shortened list never hides a session that works, waits or is selected", () => {
  const sessions = Array.from({ length: 500 }, (_, key) => ({
    key,
    status: { 100: "waiting", 200: "working" }[key] ?? "idle",
  }));
  expect(shortList(sessions, 300).map(({ key }) => key)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 100, 200, 300]);
});
