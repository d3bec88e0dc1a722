import { expect, test } from "vitest";
import { readBounds } from "./bounds";

test("the lead takes no place, the busiest member counts, and only a bound that ends the team warns", () => {
  const bounds = {
    maxMembers: 2,
    maxParallelMembers: 1,
    maxMessagesPerRun: 10_000,
    maxMemberTurns: 7,
    maxWallClockMinutes: 120,
  };
  const members = [
    { name: "lead", agentType: "leader", status: "running", turns: 2 },
    { name: "first", agentType: "general-purpose", status: "running", turns: 7 },
  ];
  const readings = readBounds({ bounds, members, messages: 8000 }, 90_000);
  expect(readings.map(({ name, text, tone }) => [name, text, tone])).toEqual([
    ["Members", "2 / 2", undefined],
    ["At once", "1 / 1", undefined],
    ["Messages", "8,000 / 10,000", "warning"],
    ["Turns", "7 / 7", "error"],
    ["Time", "1 min / 2 h", undefined],
  ]);
});
