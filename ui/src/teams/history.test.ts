import { expect, test } from "vitest";
import { withEvents, withOlder } from "./history";

const letter = (at, fields) => ({ id: at, run: "r", createdAt: at, ...fields });
const letters = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => letter(from + at));
const changed = (mail) => ({ event: "mail.changed", data: { mail } });
const latest = withOlder(letters(101, 300));

test("older pages go in front, and a short one is the last", () => {
  const whole = withOlder(letters(1, 100), withEvents("r", latest, [changed(letter(301))]));
  expect([...whole.mail.values()]).toEqual(letters(1, 301));
  expect([latest.more, whole.more]).toEqual([true, false]);
});

test("a change keeps its place, and mail that is older or another run's is left out", () => {
  const { mail } = withEvents("r", latest, [changed(letter(101, { state: "delivered" }))]);
  expect([mail.size, [...mail.values()][0].state]).toEqual([200, "delivered"]);
  expect(withEvents("r", latest, [changed(letter(7)), changed(letter(400, { run: "other" }))])).toBe(latest);
});
