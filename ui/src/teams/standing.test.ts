import { expect, test } from "vitest";
import { holds } from "./membership";
import { memberStanding, offers, teamStanding } from "./standing";

const member = { name: "first", sessionKey: "k", status: "idle", pendingInjectedMessageIds: [] };
const team = (fields) => ({ status: "active", members: [member], createdAt: 10, ...fields });
const [running, paused] = [{ status: "running" }, { status: "paused" }];
const session = (status) => new Map([["k", { status }]]);

test("a team is named by what most needs the user", () => {
  const label = (fields, run = running, status = "idle", waiting = false) =>
    teamStanding(team(fields), run, session(status), waiting).label;
  expect(label({})).toBe("Working");
  expect(label({ needsUser: true })).toBe("Needs you");
  expect(label({}, running, "idle", true)).toBe("Needs you");
  expect(label({ needsUser: true }, paused)).toBe("Paused");
  expect(label({}, paused, "waiting")).toBe("Needs you");
  expect(label({ status: "orphaned" }, paused)).toBe("No lead");
  expect(label({ status: "shutdown_requested", ending: "done" })).toBe("Winding down");
  expect(label({ status: "finished", ending: "turn_bound" }, running, "waiting")).toBe("Out of turns");
});

test("a member's session overrules its record, and one with undelivered mail waits its turn", () => {
  const label = (fields, status) => memberStanding({ ...member, ...fields }, team(), session(status)).label;
  expect(label({ status: "running" }, "waiting")).toBe("Needs you");
  expect(label({ status: "completed" }, "working")).toBe("Working");
  expect(label({ pendingInjectedMessageIds: ["m"] }, "idle")).toBe("Waiting its turn");
  expect(label({ status: "errored" }, "failed")).toBe("Failed");
});

test("only what the engine would accept is offered", () => {
  const offered = (status, run) =>
    Object.entries(offers(team({ status }), run)).flatMap(([name, on]) => (on ? name : []));
  expect(offered("active", running)).toEqual(["pause", "stop"]);
  expect(offered("active", paused)).toEqual(["resume", "stop"]);
  expect(offered("orphaned", paused)).toEqual(["resume"]);
  expect(offered("creating", paused)).toEqual(["resume"]);
  for (const status of ["shutdown_requested", "finished", "failed"]) expect(offered(status, paused)).toEqual([]);
});

test("the user's own session leaves its team at the end, and those that the team started stay", () => {
  const [own, started] = [5, 15].map((createdAt) => ({ key: "k", createdAt }));
  const ended = team({ status: "finished" });
  expect([holds(team(), own), holds(ended, own), holds(ended, started)]).toEqual([true, false, true]);
  expect(holds(team(), { key: "other", createdAt: 15 })).toBe(false);
});
