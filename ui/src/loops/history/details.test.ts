import { expect, test } from "vitest";
import { applyEvents } from "./details";

const details = { loop: { id: "ours" }, iterations: [{ number: 1 }] };
const heard = (id, iteration) => ({ event: "loop.iteration", data: { id, iteration } });

test("an iteration is replaced when it changes, and a new one is added", () => {
  const iterations = [{ number: 1, outcome: "unfinished" }, { number: 2 }];
  const events = iterations.map((iteration) => heard("ours", iteration));
  expect(applyEvents(details, events).iterations).toEqual(iterations);
});

test("another loop's iteration changes nothing", () => {
  expect(applyEvents(details, [heard("theirs", { number: 2 })])).toBe(details);
});
