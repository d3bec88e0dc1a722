import { afterEach, expect, test, vi } from "vitest";
import { rereader } from "./rereader";

afterEach(() => vi.useRealTimers());

test("the first change is read at once, and a flood of them once after the rest", async () => {
  vi.useFakeTimers();
  const read = vi.fn(async () => {});
  const changed = rereader(read, 200);
  for (let at = 0; at < 10_000; at++) changed([at % 2 ? "b" : "a"]);
  expect(read.mock.calls).toEqual([[["a"]]]);
  await vi.advanceTimersByTimeAsync(5000);
  expect(read.mock.calls).toEqual([[["a"]], [["b", "a"]]]);
  expect(vi.getTimerCount()).toBe(0);
});

test("a change during a slow reading is read after it, never beside it", async () => {
  vi.useFakeTimers();
  const answers = [];
  const changed = rereader(() => new Promise((answer) => answers.push(answer)), 200);
  changed(["a"]);
  changed(["a"]);
  await vi.advanceTimersByTimeAsync(5000);
  expect(answers).toHaveLength(1);
  answers[0]();
  await vi.advanceTimersByTimeAsync(200);
  expect(answers).toHaveLength(2);
});
