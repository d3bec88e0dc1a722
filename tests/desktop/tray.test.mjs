import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startPanel } from "../support/panel.mjs";
import { isRunning } from "../support/processes.mjs";
import { exitStatus, MAIN, pageProcesses, PROMPT, QUESTION, startDesktop, until } from "./desktop.mjs";

const menuBecomes = ({ panel }, labels) =>
  until("the tray's menu", async () => assert.deepEqual(await panel.menu(), labels) ?? true);

test("closing the window frees the page, the session goes on, and the icon brings the window back", async (t) => {
  const desktop = await startDesktop(t);
  const app = await desktop.open();
  const work = await desktop.startWork("Fix login");
  assert.equal(pageProcesses(app).length, 1);

  await desktop.closeWindow(MAIN);
  await desktop.shows();
  await until("the page's process to end", () => pageProcesses(app).length === 0);
  writeFileSync(join(desktop.agentHome, "gate"), "");
  assert.equal(await desktop.outcome(work), "ok");

  await desktop.opensWindow(() => desktop.panel.clickIcon());
  await desktop.shows(MAIN);
});

test("in the background the menu follows the sessions, and opens one", async (t) => {
  const desktop = await startDesktop(t);
  const app = desktop.launch("--background");
  await menuBecomes(desktop, ["Open Coppice", "Nothing is running", "Quit"]);

  await desktop.startWork("Q&A for snake_case");
  const asking = await desktop.startSession("Upgrade db", "@@run true");
  await desktop.startSession("New footer", "@@say Done");
  await menuBecomes(desktop, [
    "Open Coppice",
    "Needs you",
    "Upgrade db",
    "Working",
    // A menu draws two underscores as one.
    "Q&A for snake__case",
    "Finished",
    "New footer",
    "New session in",
    "shop",
    "Quit (2 still running)…",
  ]);
  assert.equal(await desktop.panel.tooltip(), "Needs you: 1, Working: 1, Finished: 1");
  await desktop.shows();
  assert.deepEqual(pageProcesses(app), []);

  await desktop.call("tabs.close", { sessionKey: asking.key });
  await desktop.opensWindow(() => desktop.panel.choose("Upgrade db"));
  await desktop.shows(MAIN);
  assert.equal((await desktop.call("tabs.list")).selected, asking.key);
});

test("the prompt window starts a session in a recent project, without the main window", async (t) => {
  const desktop = await startDesktop(t);
  const app = desktop.launch("--background");
  const project = desktop.repository("café & co");
  await desktop.startSession("Earlier", undefined, { cwd: project });
  await desktop.startSession("Latest");

  await desktop.opensWindow(() => desktop.panel.choose("café & co"));
  await desktop.shows(PROMPT);
  await desktop.use(PROMPT, "type", "Add an export\r");
  await desktop.shows();
  await until("the page's process to end", () => pageProcesses(app).length === 0);

  const started = (await desktop.call("sessions.list")).sessions.at(-1);
  assert.deepEqual([started.title, started.projectRoot], ["Add an export", project]);
  assert.ok(started.worktree);
});

test("quitting asks while a session is running, and then leaves no process", async (t) => {
  const desktop = await startDesktop(t);
  const app = desktop.launch("--background");
  const work = await desktop.startWork("Fix <b>100%s</b>");
  const said = async () => (await desktop.call("chat.history", { sessionKey: work.key })).items[1]?.text;
  const agent = Number(await until("the agent's pid", said));

  await desktop.panel.choose("Quit (1 still running)…");
  await desktop.answer(false);
  await desktop.shows();
  assert.ok(isRunning(agent));

  await desktop.panel.choose("Quit (1 still running)…");
  await desktop.answer(true);
  assert.equal(await exitStatus(app), 0);
  assert.ok(!isRunning(agent));

  const next = desktop.launch("--background");
  assert.equal(await desktop.outcome(work), "interrupted");
  await desktop.panel.choose("Quit");
  assert.equal(await exitStatus(next), 0);
});

test("with no tray, --background opens the window, and closing it quits", async (t) => {
  const desktop = await startDesktop(t, { tray: false });
  const app = await desktop.open("--background");
  await desktop.startWork("Fix login");

  await desktop.closeWindow(MAIN);
  await desktop.shows(MAIN, QUESTION);
  await desktop.answer(false);
  await desktop.shows(MAIN);

  await desktop.closeWindow(MAIN);
  await desktop.answer(true);
  assert.equal(await exitStatus(app), 0);
});

test("with no session bus the window opens, and closing it quits", async (t) => {
  const desktop = await startDesktop(t, { tray: false });
  desktop.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${join(desktop.root, "no-bus")}`;
  const app = await desktop.open("--background");
  await desktop.closeWindow(MAIN);
  assert.equal(await exitStatus(app), 0);
});

test("a tray that comes late is used, and one that has gone is not", async (t) => {
  const desktop = await startDesktop(t, { tray: false });
  const app = await desktop.open();
  const panel = await startPanel(desktop);
  await until("the icon", panel.menu);
  await desktop.closeWindow(MAIN);
  await desktop.shows();

  await desktop.opensWindow(() => panel.choose("Open Coppice"));
  await panel.stop();
  await desktop.closeWindow(MAIN);
  assert.equal(await exitStatus(app), 0);
});

test("a run shows while it works, counts when quitting, and is announced when it ends", async (t) => {
  const desktop = await startDesktop(t);
  desktop.launch("--background");
  const { run } = await desktop.call("orchestration.runCreate", { objective: "Checkout", cwd: desktop.project });
  const { task } = await desktop.call("orchestration.taskCreate", {
    run: run.id,
    spec: "Pay\n@@say Working\n@@hold gate\n",
  });
  await desktop.call("orchestration.runStart", { run: run.id, agent: "scripted" });
  await until("the run in the tray", async () => String(await desktop.panel.menu()).includes("Working,Run: Checkout"));
  await desktop.panel.choose("Quit (2 still running)…");
  await desktop.answer(false);
  await desktop.shows();

  await desktop.call("orchestration.taskUpdate", { task: task.id, status: "completed" });
  const ended = ({ title }) => title === "Run completed: Checkout";
  const notification = await until("a notification", async () => (await desktop.panel.notifications()).find(ended));
  await desktop.opensWindow(() => desktop.panel.clickNotification(notification));
  await until("the run to leave the tray", async () => !(await desktop.panel.menu()).includes("Run: Checkout"));
});

test("quitting asks while a command runs in a terminal", async (t) => {
  const desktop = await startDesktop(t);
  const app = desktop.launch("--background");
  await desktop.call("terminals.create", { cwd: desktop.project, command: ["cat"] });
  await desktop.panel.choose("Quit");
  await desktop.answer(true);
  assert.equal(await exitStatus(app), 0);
});

test("a loop is one entry with its count, and quitting says that it is still running", async (t) => {
  const desktop = await startDesktop(t);
  desktop.addAgent("worker", [
    "@@say Looking\n@@hold first",
    "@@run true\n@@say <promise>DONE</promise>",
    "@@say Stuck",
  ]);
  const app = desktop.launch("--background");
  const menuWith = (heading, entry, quit) => ["Open Coppice", heading, entry, "New session in", "shop", quit];
  const release = (gate) => writeFileSync(join(desktop.agentHome, gate), "");
  const check = `until test -e '${desktop.agentHome}/checked'; do sleep 0.05; done; false`;
  const { key, loopId } = await desktop.startSession(undefined, "Fix login", {
    agentId: "worker",
    loop: { strategy: "reset", maxIterations: 10, check },
  });
  await menuBecomes(desktop, menuWith("Working", "Loop 1 of 10: Fix login", "Quit (1 still running)…"));

  release("first");
  await menuBecomes(desktop, menuWith("Needs you", "Loop 2 of 10: Fix login", "Quit (1 still running)…"));
  const [approval] = (await desktop.call("engine.snapshot")).approvals;
  assert.notEqual(approval.sessionKey, key);
  await desktop.call("approvals.answer", { id: approval.id, decision: "allow" });

  // No session is in a turn while the check runs.
  await until("the check", async () => (await desktop.call("loops.show", { id: loopId })).loop.status === "verifying");
  await menuBecomes(desktop, menuWith("Working", "Loop 2 of 10: Fix login", "Quit (1 still running)…"));
  await desktop.panel.choose("Quit (1 still running)…");
  await desktop.answer(false);
  await desktop.shows();

  release("checked");
  await menuBecomes(desktop, menuWith("Needs you", "Loop 3 of 10: Fix login", "Quit"));
  await desktop.opensWindow(() => desktop.panel.choose("Loop 3 of 10: Fix login"));
  assert.equal((await desktop.call("tabs.list")).selected, key);
  await desktop.panel.choose("Quit");
  assert.equal(await exitStatus(app), 0);
});
