import { expect, test } from "vitest";
import { applyEvents, fromAnswer, liveAttempts, MAIL_KEPT } from "./details";

const task = (id, fields) => ({ id, run: "r", deps: [], status: "ready", ...fields });
const changed = (kind, record) => ({ event: `${kind}.changed`, data: { [kind]: record } });
const start = fromAnswer({ tasks: [task("a"), task("b", { deps: ["a"] })], dispatches: [], mail: [], gates: [] });
const after = (...events) => applyEvents("r", start, events);

test("a change of status keeps the shape, so the graph is not laid out again", () => {
  const details = after(changed("task", task("b", { deps: ["a"], status: "completed" })));
  expect(details.tasks.get("b").status).toBe("completed");
  expect(details.shape).toBe(start.shape);
  expect(start.tasks.get("b").status).toBe("ready");
});

test("a new task, a removed one and a changed dependency each change the shape", () => {
  const outline = ({ shape }) => shape.map(({ id, deps }) => [id, ...deps].join("<")).join(" ");
  expect(outline(after(changed("task", task("c"))))).toBe("a b<a c");
  expect(outline(after({ event: "task.removed", data: { run: "r", id: "b" } }))).toBe("a");
  expect(outline(after(changed("task", task("b"))))).toBe("a b");
});

test("another run's events change nothing", () => {
  const events = ["task", "dispatch", "mail", "gate"].map((kind) => changed(kind, task("x", { run: "other" })));
  expect(after(...events)).toBe(start);
});

test("attempts are kept in order, each as it last was", () => {
  const attempt = (id, status) => changed("dispatch", { id, run: "r", task: "a", status });
  const details = after(attempt("1", "dispatched"), attempt("2", "dispatched"), attempt("1", "failed"));
  expect(details.attempts.get("a").map(({ status }) => status)).toEqual(["failed", "dispatched"]);
  expect(liveAttempts(details).map(({ id }) => id)).toEqual(["2"]);
});

test("only the latest mail is kept, and a change to older mail does not bring it back", () => {
  const letters = Array.from({ length: MAIL_KEPT + 1 }, (_, at) =>
    changed("mail", { id: at, run: "r", createdAt: at }),
  );
  const { mail } = after(...letters, letters[0]);
  expect([mail.length, mail[0].id, mail.at(-1).id]).toEqual([MAIL_KEPT, 1, MAIL_KEPT]);
});
