import { expect, test } from "vitest";
import { applyEvents, trimmed, withOlder } from "./items";

const history = (seq, texts, more = false) => ({
  seq,
  more,
  items: Object.entries(texts).map(([id, text]) => ({ id: Number(id), text })),
});
const appended = (seq, itemId, text, textBytes) => ({ seq, event: "item.appended", data: { itemId, text, textBytes } });
const changed = (seq, id, text) => ({ seq, event: "item.changed", data: { item: { id, text } } });
const texts = ({ items }) => items.map(({ text }) => text);

test("text that the page already includes is not added again", () => {
  expect(texts(applyEvents(history(5, { 1: "one two" }), [appended(5, 1, " two"), appended(6, 1, " three")]))).toEqual([
    "one two three",
  ]);
});

test("an item replaces the one with its id, and a new one goes in order", () => {
  const events = [changed(2, 9, "last"), changed(3, 1, "replaced"), changed(4, 5, "between")];
  expect(texts(applyEvents(history(1, { 1: "first" }), events))).toEqual(["replaced", "between", "last"]);
});

test("a change to an item older than those loaded leaves no gap", () => {
  expect(texts(applyEvents(history(1, { 200: "recent" }, true), [changed(2, 3, "old")]))).toEqual(["recent"]);
});

test("past the part that an item carries, only its size grows", () => {
  const { items } = applyEvents(history(1, { 1: "start" }), [appended(2, 1, "", 50_000_000)]);
  expect(items).toEqual([{ id: 1, text: "start", textBytes: 50_000_000 }]);
});

test("an older page catches up with what happened while it loaded", () => {
  const meanwhile = [appended(8, 1, " out"), changed(9, 4, "new")];
  const current = applyEvents(history(2, { 3: "recent" }, true), meanwhile);
  const joined = withOlder(current, history(7, { 1: "slow", 2: "old" }), meanwhile);
  expect(texts(joined)).toEqual(["slow out", "old", "recent", "new"]);
  expect(joined.more).toBe(false);
});

test("an older page that is ahead of the events does not get their text twice", () => {
  const joined = withOlder(history(2, { 3: "recent" }, true), history(8, { 1: "slow out" }), []);
  expect(texts(applyEvents(joined, [appended(8, 1, " out"), appended(9, 1, "put")]))).toEqual([
    "slow output",
    "recent",
  ]);
});

test("a long stream lets go of its oldest items", () => {
  expect(trimmed(history(1, { 1: "a", 2: "b", 3: "c" }), 1)).toEqual(history(1, { 3: "c" }, true));
});
