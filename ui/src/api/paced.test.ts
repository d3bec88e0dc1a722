import { expect, test, vi } from "vitest";
import { paced } from "./paced";

test("the first batch goes at once, and those close behind it go together, in order", () => {
  vi.useFakeTimers();
  const delivered = [];
  const send = paced((batch) => delivered.push(batch));
  [[1], [2, 3], [4]].forEach(send);
  expect(delivered).toEqual([[1]]);
  vi.runAllTimers();
  send([5]);
  expect(delivered).toEqual([[1], [2, 3, 4], [5]]);
});
