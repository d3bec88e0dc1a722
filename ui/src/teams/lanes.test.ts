import { expect, test } from "vitest";
import { toLanes } from "./lanes";

const outline = (...statuses) =>
  toLanes(statuses.map((status, id) => ({ id, status }))).map(([name, tasks]) => [name, ...tasks.map(({ id }) => id)]);

test("ready tasks lead their lane, and failed ones get a lane only when there are some", () => {
  expect(outline("pending", "ready", "completed", "blocked")).toEqual([["To do", 1, 0, 3], ["Claimed"], ["Done", 2]]);
  expect(outline("failed").at(-1)).toEqual(["Failed", 0]);
});
