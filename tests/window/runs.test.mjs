import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "./driver.mjs";
import {
  AGENT_SAYS,
  APPROVAL,
  button,
  choose,
  labelled,
  launchWithProject,
  MESSAGE,
  paste,
  SELECTED_TAB,
  TASK,
  valueOf,
} from "./steps.mjs";

const NODES = '[aria-label="Task graph"] [role=option]';
const PANEL = '[aria-label="Selected task"]';
const EDITOR = '[aria-label="Task editor"]';

const node = (title) => `${NODES}[title="${title}"]`;
const tool = (name, input) => `@@mcp ${name} ${JSON.stringify(input)}`;
const work = (name) => [`@@exec echo ${name} > ${name}.txt`, tool("worker_done", { summary: `Wrote ${name}` })];

test("a plan is reviewed, edited, started, decided at a gate and merged", async (t) => {
  const app = await launchWithProject(t);
  await app.call("sessions.create", { agentId: "scripted", cwd: app.project });
  await app.waitForText("shop", "[aria-label='New session']");
  await app.type(TASK, "Build the checkout");
  await app.click(button("Plan it"));
  await app.waitForText("The coordinator has added no tasks");

  const [run] = (await app.call("orchestration.runList")).runs;
  const create = (...lines) => tool("task_create", { run: run.id, spec: lines.join("\n") });
  await app.click(button("Coordinator", "header"));
  await paste(
    app,
    MESSAGE,
    [create("Cart", "@@say Packing", "@@hold go", "@@usage 1500 500", ...work("cart")), create("Spare")].join("\n"),
  );
  await app.press("Enter");
  await app.click(button("run 0/2", "nav"));
  await app.waitForText("Review the plan");

  await app.click(node("Spare"));
  await choose(app, "Task actions", "Remove");
  await app.waitUntilGone(node("Spare"));
  await app.click(button("Add task"));
  const gate = tool("gate_create", { question: "Which provider?", options: ["Cards", "Invoice"] });
  await paste(app, `${EDITOR} textarea`, ["Payment", gate, `@@later ${work("payment").join("\\n")}`].join("\n"));
  await choose(app, "Add a dependency", "Cart");
  await app.type(`${EDITOR} input`, "test -f cart.txt");
  await app.click(button("Save", EDITOR));
  await app.waitForText("Pending", node("Payment"));

  await app.click(node("Cart"));
  await app.click(button("Edit", PANEL));
  await choose(app, "Add a dependency", "Payment");
  await app.click(button("Save", EDITOR));
  await app.waitForText("cycle", `${EDITOR} [role=alert]`);
  await app.click(button("Discard", EDITOR));
  assert.deepEqual((await app.call("orchestration.runShow", { run: run.id })).dispatches, []);

  await app.click(button("Start…"));
  await app.type(labelled("Workers at once"), "2");
  await app.click(button("Start 2 tasks", "dialog"));
  await app.waitForText("Working", node("Cart"));
  await app.click(labelled("Open the chat of Cart"));
  await app.waitForText("Packing", AGENT_SAYS);
  await app.click(button("run 0/2", "nav"));
  writeFileSync(join(app.agentHome, "go"), "");

  await app.waitForText("Needs you", node("Payment"));
  await app.click(button("Invoice", labelled("Decision")));
  await app.waitForText("Every task is completed");
  await app.waitForText("2 of 2 done", labelled("Totals"));
  await app.waitForText("2k tokens", labelled("Totals"));
  const { run: ended, gates } = await app.call("orchestration.runShow", { run: run.id });
  assert.deepEqual([ended.schedule.maxParallel, gates[0].resolution], [2, "Invoice"]);

  await app.click(button("Review and merge"));
  await app.click({ css: "dialog footer button:last-child", text: "Merge" });
  await app.waitForText("Merged into main", "dialog");
  assert.equal(app.git(app.project, "ls-files"), "README.md\ncart.txt\npayment.txt");
  await app.press("Escape");

  await app.click(node("Cart"));
  await app.click(button("Open chat", PANEL));
  await app.waitForText("Cart", SELECTED_TAB);
  await app.waitForText("Packing", AGENT_SAYS);
});

test("the inbox takes answers in place, a run is worked by hand, and a failed plan keeps its prompt", async (t) => {
  const app = await launchWithProject(t);
  await app.click(button("Inbox", "nav"));
  await app.waitForText("Nothing waits for you");

  const { run } = await app.call("orchestration.runCreate", { objective: "Tidy up", cwd: app.project });
  const add = async (...lines) =>
    (await app.call("orchestration.taskCreate", { run: run.id, spec: lines.join("\n") })).task.id;
  const asking = await add("Rename", tool("ask", { text: "To what?" }), "@@later @@find Walrus\\n@@hold never");
  const broken = await add("Sweep");
  await app.call("orchestration.taskUpdate", { task: broken, status: "failed", result: "No broom" });
  await app.call("orchestration.workerStart", { task: asking, agent: "scripted" });
  await app.call("sessions.create", { agentId: "scripted", cwd: app.project, message: "@@run echo approved" });
  await app.waitForText("3 waiting for you");

  await app.click(button("Allow", APPROVAL));
  await app.waitForText("2 waiting for you");
  await app.type(`${labelled("Question")} input`, "Walrus{Enter}");
  await app.waitForText("1 waiting for you");
  await app.waitForText("No broom", labelled("Failed task"));
  await app.click(button("Retry"));
  await app.waitForText("Nothing waits for you");
  await app.click(button("Tidy up", "nav"));
  await app.waitForText("Ready", node("Sweep"));
  await app.click(button("Mail"));
  await app.waitForText("Walrus", "[role=log]");
  await app.type(labelled("Write mail"), "Keep the old name too{Enter}");
  await app.waitForText("Keep the old name too", "[role=log]");
  await app.click(button("Graph"));
  await app.click(labelled("Open the chat of Rename"));
  await app.waitForText("found", AGENT_SAYS);

  await app.click(button("Tidy up", "nav"));
  await app.click(node("Rename"));
  await choose(app, "End the attempt", "Release");
  await app.waitForText("Released", labelled("Attempt 1"));
  await choose(app, "Start a worker", "scripted");
  await app.waitForText("To what?", labelled("Question"));
  await app.click(button("Pause"));
  await app.click(button("Resume"));
  await app.find(button("Pause"));
  await choose(app, "Run actions", "Cancel the run");
  await app.click(button("Cancel the run", "dialog"));
  await app.waitUntilGone("dialog");
  await choose(app, "Run actions", "Forget the run");
  await app.click(button("Forget the run", "dialog"));
  await app.waitUntilGone(button("Tidy up", "nav"));

  writeFileSync(join(app.agentHome, "fail-handshake"), "");
  await app.press("Control+n");
  await app.type(TASK, "Plan the move");
  await app.click(button("Plan it"));
  await app.waitForText("did not start");
  assert.equal(await valueOf(app, TASK), "Plan the move");
  assert.deepEqual((await app.call("orchestration.runList")).runs, []);
});

test("a graph of 1,000 tasks draws only what is in view, and is reached by keyboard", async (t) => {
  const app = await launchWithProject(t);
  const tasks = Array.from(
    { length: 1000 },
    (_, at) => `[[tasks]]\nname = "t${at}"\nspec = "Step ${at}"\ndeps = [${at ? `"t${at - 1}"` : ""}]`,
  );
  const { run } = await app.call("orchestration.runLoad", {
    plan: ['objective = "Long march"', ...tasks].join("\n"),
    cwd: app.project,
  });
  await app.click(button("run 0/1000", "nav"));
  await app.click(node("Step 0"));
  await app.press("End");
  await app.press("ArrowUp");
  await app.waitForText("Step 998", `${PANEL} h2`);
  await app.find(node("Step 999"));
  assert.ok((await app.findAll(NODES)).length < 30);

  const origin = await app.find(node("Step 998"));
  const drag = [
    { type: "pointerMove", origin, x: 0, y: 0 },
    { type: "pointerDown", button: 0 },
    { type: "pointerMove", origin: "pointer", x: 0, y: 100 },
    { type: "pointerUp", button: 0 },
  ];
  const scrolled = () => app.execute(() => document.querySelector("[role=listbox]").scrollTop);
  const before = await scrolled();
  await app.webdriver("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions: drag }] });
  await until("the graph to follow the drag", async () => (await scrolled()) === before - 100);
  await app.click(labelled("Fit the graph"));
  await app.waitUntilGone(node("Step 997"));

  await choose(app, "Task actions", "Remove");
  await app.waitForText("run 0/999", "nav");
  await app.click(button("Undo"));
  await until("the task to be back in the chain", async () => {
    const [restored, last] = (await app.call("orchestration.taskList", { run: run.id })).tasks.toReversed();
    return restored.title === "Step 998" && restored.deps.length === 1 && last.deps[0] === restored.id;
  });

  await app.click(button("List"));
  await app.type(labelled("Filter the tasks"), "ready");
  await app.waitForText("1 match");
  assert.deepEqual(await app.texts("[aria-label=Tasks] .truncate"), ["Step 0"]);
});
