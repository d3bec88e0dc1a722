import { expect, test } from "vitest";
import { summarise, toRows } from "./rows";

const tools = (...kinds) => kinds.map((kind, id) => ({ id, kind: "tool", tool: { kind } }));
const keys = (items, ...opened) => toRows(items, new Set(opened)).map(({ key }) => key);

test("a run of reads and searches is one row, and edits and commands keep their own", () => {
  const items = tools("read", "search", "read", "edit", "edit", "execute", "read");
  expect(keys(items)).toEqual(["group-0", "3", "4", "5", "6"]);
  expect(keys(items, "group-0")).toEqual(["group-0", "0", "1", "2", "3", "4", "5", "6"]);
  expect(summarise(items.slice(0, 3))).toBe("Read 2 files, ran 1 search");
});

test("an approval that was simply allowed does not repeat its call", () => {
  const asked = (id, outcome) => ({ id, kind: "approval", approval: { request: { type: "command" }, outcome } });
  const [call] = tools("execute");
  expect(keys([call, asked(1, "allowed"), asked(2, "allowed")])).toEqual(["0", "2"]);
  expect(keys([call, asked(1, "always")])).toEqual(["0", "1"]);
});

test("empty messages and waiting approvals take no row, but a waiting plan does", () => {
  const items = [
    { id: 1, kind: "assistant", text: " \n" },
    { id: 2, kind: "approval", approval: { request: { type: "command" } } },
    { id: 3, kind: "approval", approval: { request: { type: "plan" } } },
    { id: 4, kind: "approval", approval: { request: { type: "command" }, outcome: "denied" } },
  ];
  expect(keys(items)).toEqual(["3", "4"]);
});
