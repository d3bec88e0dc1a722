import { expect, test } from "vitest";
import { resolve, toRequest } from "./choices";

const shop = { root: "/shop", agentId: "codex", worktree: true, baseRef: "next", model: "big", permissionMode: "ask" };
const known = {
  projects: [shop],
  agents: [
    { id: "gemini", available: false },
    { id: "claude", available: true },
    { id: "codex", available: true },
  ],
  details: { root: "/shop", kind: "repository", branch: "main", branches: ["main", "next"] },
  defaultMode: "plan",
};
const request = (picks, change) => toRequest(resolve(picks, { ...known, ...change }), { ...known, ...change }.details);

test("with nothing picked, a session starts as the last one did", () => {
  expect(request({})).toEqual({
    agentId: "codex",
    cwd: "/shop",
    worktree: true,
    worktreeBaseRef: "next",
    model: "big",
    permissionMode: "ask",
  });
});

test("a new project gets the default mode and its own current branch", () => {
  const details = { root: "/blog", kind: "repository", branch: "trunk", branches: ["trunk"] };
  expect(request({ cwd: "/blog" }, { details })).toMatchObject({
    worktreeBaseRef: "trunk",
    model: undefined,
    permissionMode: "plan",
  });
});

test("a base branch or an agent that has gone is not preselected, and nor is that agent's model", () => {
  const gone = { details: { ...known.details, branches: ["main"] }, agents: known.agents.slice(0, 2) };
  expect(request({}, gone)).toMatchObject({ agentId: "claude", worktreeBaseRef: "main", model: undefined });
});

test("an agent never works in a plain folder until the user has agreed", () => {
  const details = { root: "/notes", kind: "folder", branches: [] };
  expect(request({ cwd: "/notes" }, { details })).toBe("Choose where to work first.");
  expect(request({ cwd: "/notes", place: { type: "folder" } }, { details })).toMatchObject({
    cwd: "/notes",
    worktree: false,
  });
});

test("an existing branch and the user's own worktree", () => {
  expect(request({ place: { type: "branch" } })).toBe("Choose a branch first.");
  expect(request({ place: { type: "branch", branch: "next" } })).toMatchObject({
    worktreeBranch: "next",
    worktreeBaseRef: undefined,
  });
  expect(request({ place: { type: "own", path: "/mine" } })).toMatchObject({ cwd: "/mine", worktree: false });
});
