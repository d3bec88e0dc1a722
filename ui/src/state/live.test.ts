import { expect, test } from "vitest";
import { applyEvent, fromSnapshot } from "./live";

const start = () =>
  fromSnapshot({
    seq: 1,
    sessions: [{ key: "a" }, { key: "b" }],
    tabs: [{ sessionKey: "a" }, { sessionKey: "b" }],
    selected: "a",
    drafts: [],
    loops: [{ id: "loop", status: "running" }],
    approvals: [{ id: "ask", sessionKey: "a" }],
    projects: [
      { root: "/shop", usedAt: 2 },
      { root: "/blog", usedAt: 1 },
    ],
  });

test.each([
  { event: "session.closed", data: { sessionKey: "a" } },
  { event: "session.changed", data: { session: { key: "a", archivedAt: 5 } } },
])("$event leaves no dead tab, selection or approval", (event) => {
  const live = applyEvent(start(), event);
  expect([...live.sessions.keys()]).toEqual(["b"]);
  expect(live).toMatchObject({ tabs: ["b"], selected: undefined, approvals: [] });
});

test("a tab that was shown ahead of its event is not shown twice", () => {
  const published = { event: "tab.published", data: { sessionKey: "c" } };
  expect([published, published].reduce(applyEvent, start()).tabs).toEqual(["a", "b", "c"]);
});

test("closing a tab keeps its session", () => {
  const live = applyEvent(start(), { event: "tab.hidden", data: { sessionKey: "b" } });
  expect(live).toMatchObject({ tabs: ["a"], selected: "a" });
  expect(live.sessions.has("b")).toBe(true);
});

test("the project used last comes first", () => {
  const live = applyEvent(start(), { event: "project.changed", data: { project: { root: "/blog", usedAt: 3 } } });
  expect(live.projects.map(({ root }) => root)).toEqual(["/blog", "/shop"]);
});

test("a loop is kept while it is live", () => {
  const becomes = (status) => applyEvent(start(), { event: "loop.changed", data: { loop: { id: "loop", status } } });
  expect(becomes("paused").loops.get("loop").status).toBe("paused");
  expect(becomes("completed").loops.size).toBe(0);
});

test("streamed text changes nothing that the sidebar or tabs draw", () => {
  const live = start();
  expect(applyEvent(live, { event: "item.appended", data: { sessionKey: "a", itemId: 1, text: "x" } })).toBe(live);
});
