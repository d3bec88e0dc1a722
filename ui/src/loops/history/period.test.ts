import { expect, test } from "vitest";
import { pageOf } from "./period";

/** Item n is made at time n. Other sessions have the ids between. */
function transcript(length) {
  const all = Array.from({ length }, (_, at) => ({ id: 7 * (at + 1), createdAt: at + 1 }));
  const read = async ({ before = Infinity, limit = 5 }) => {
    read.calls++;
    const earlier = all.filter(({ id }) => id < before);
    return { items: earlier.slice(-limit), more: earlier.length > limit, seq: 1 };
  };
  return Object.assign(read, { calls: 0 });
}

const times = ({ items, more }) => [items.map(({ createdAt }) => createdAt), more];

test("an early period of a long transcript takes few calls", async () => {
  const read = transcript(20_000);
  expect(times(await pageOf({ after: 10, until: 13 }, read))).toEqual([[11, 12, 13], false]);
  expect(read.calls).toBeLessThan(25);
});

test("a long period is read a page at a time, back to its start", async () => {
  const [period, read] = [{ after: 2, until: 9 }, transcript(30)];
  const last = await pageOf(period, read);
  expect(times(last)).toEqual([[5, 6, 7, 8, 9], true]);
  expect(times(await pageOf(period, read, last.items[0].id))).toEqual([[3, 4], false]);
});

test.each([
  [{ after: 28 }, 30, [29, 30]],
  [{ after: 28, until: 99 }, 30, [29, 30]],
  [{ after: -1, until: 0 }, 30, []],
  [{ after: 0, until: 5 }, 0, []],
])("%o of %i items", async (period, length, expected) => {
  expect(times(await pageOf(period, transcript(length)))).toEqual([expected, false]);
});
