import { expect, test } from "vitest";
import { pageOf, toMessages } from "./messages";

const letter = (id, to, fields) => ({ id, from: "lead", to, kind: "message", text: "Go", createdAt: 0, ...fields });
const numbered = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => [{ id: String(from + at) }]);
const ids = ({ shown }) => shown.map(([{ id }]) => id).join(" ");

test("the copies of a message to everyone are one, and a repeat is its own", () => {
  const mail = [
    letter(1, "a"),
    letter(2, "b"),
    letter(3, "a"),
    letter(4, "b", { createdAt: 900 }),
    letter(5, "c", { createdAt: 900, text: "Stop" }),
  ];
  expect(toMessages(mail).map((copies) => copies.map(({ id }) => id))).toEqual([[1, 2], [3], [4], [5]]);
});

test("pages go back to the oldest and on to the latest, with no gap", () => {
  const messages = numbered(1, 7);
  const latest = pageOf(messages, 3);
  const middle = pageOf(messages, 3, latest.earlier);
  const oldest = pageOf(messages, 3, middle.earlier);
  expect([latest, middle, oldest].map(ids)).toEqual(["5 6 7", "2 3 4", "1"]);
  expect([oldest.earlier, oldest.later, middle.later]).toEqual([undefined, "4", undefined]);
  expect([middle.isLatest, latest.isLatest]).toEqual([false, true]);
});

test("an earlier page stays still as mail arrives", () => {
  expect(ids(pageOf(numbered(1, 50), 3, "4"))).toBe("2 3 4");
});
