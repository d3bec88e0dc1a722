import { expect, test } from "vitest";
import { describeSpent, duration, totalSpent } from "./spending";
import { runStanding, taskStanding } from "./standing";

const sessionThat = (status) => new Map([["s", { status }]]);

test("a plan is ready for review only once its coordinator rests and there are tasks", () => {
  const label = (status, ready) =>
    runStanding({ status: "planning", coordinator: "s", counts: { ready } }, sessionThat(status), false).label;
  expect([label("working", 2), label("waiting", 2), label("idle", 0), label("failed", 0), label("idle", 2)]).toEqual([
    "Planning",
    "Needs you",
    "Needs you",
    "Planning failed",
    "Plan to review",
  ]);
});

test("a dispatched task shows what its worker is really doing", () => {
  function label({ state = "ready", worker = "working", run = "running", gates = [] }) {
    const attempts = new Map([["t", [{ status: "dispatched", state, sessionKey: "s" }]]]);
    return taskStanding({ id: "t", status: "dispatched" }, { status: run }, { attempts, gates }, sessionThat(worker))
      .label;
  }
  expect(label({})).toBe("Working");
  expect(label({ state: "stalled", worker: "idle" })).toBe("Stalled");
  expect(label({ worker: "waiting" })).toBe("Needs you");
  expect(label({ run: "paused", worker: "idle" })).toBe("Paused");
  expect(label({ gates: [{ task: "t" }] })).toBe("Needs you");
  expect(label({ gates: [{ task: "t", resolution: "Yes" }] })).toBe("Working");
});

test("live workers' use adds to the run's, and a cost that nobody reports is not shown", () => {
  const usage = { inputTokens: 1000, outputTokens: 500 };
  expect(describeSpent(totalSpent({ tokens: 500 }, [usage]))).toEqual(["2k tokens"]);
  expect(describeSpent(totalSpent({ tokens: 0, costUsd: 1 }, [usage, { ...usage, costUsd: 0.5 }]))).toEqual([
    "3k tokens",
    "$1.50",
  ]);
});

test("a duration is given in its largest units", () => {
  expect([-5, 59_999, 60_000, 3_600_000, 3_900_000].map(duration)).toEqual([
    "0 s",
    "59 s",
    "1 min",
    "1 h",
    "1 h 5 min",
  ]);
});
