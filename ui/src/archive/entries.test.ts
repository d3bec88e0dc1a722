import { expect, test } from "vitest";
import { archiveEntries } from "./entries";

test("each archived thing is listed once, newest first", () => {
  const sessions = [
    { key: "parent", projectRoot: "/shop", archivedAt: 1, worktree: { id: "its" } },
    { key: "child", projectRoot: "/shop", archivedAt: 1, parentKey: "parent" },
    { key: "verifier", projectRoot: "/shop", archivedAt: 4, parentKey: "live", loopId: "loop" },
    { key: "plain", projectRoot: "/shop", archivedAt: 3 },
  ];
  const worktrees = [
    { id: "its", repoRoot: "/shop", removedAt: 1 },
    { id: "alone", repoRoot: "/shop", removedAt: 2 },
    { id: "live", repoRoot: "/shop" },
  ];
  const entries = archiveEntries(sessions, worktrees).map(({ key, worktree }) => [key, worktree?.id]);
  expect(entries).toEqual([
    ["plain", undefined],
    ["alone", "alone"],
    ["parent", "its"],
  ]);
});
