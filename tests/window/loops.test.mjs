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
  openSession,
  SELECTED_TAB,
  send,
  TASK,
  TOASTS,
  untilIdle,
  valueOf,
} from "./steps.mjs";

const BAR = "section[aria-label=Loop]";
const OPTIONS = labelled("Loop options");
const ITERATIONS = "[aria-label=Iterations] [role=option]";
const DONE = "@@say <promise>DONE</promise>";

const option = (name) => `${OPTIONS} input[name=${name}]`;
const release = (app, gate) => writeFileSync(join(app.agentHome, gate), "");
const lines = (...directives) => directives.join("\n");
const tabIs = (app, state) => app.find(`[role=tab] [aria-label="${state}"]`);

/** `agents` holds the replies of each. */
function launchWithAgents(t, agents, options) {
  const prepare = (app) => Object.entries(agents).forEach(([id, replies]) => app.addAgent(id, replies));
  return launchWithProject(t, { ...options, prepare });
}

/** Makes `shop` the project of the new-session box. */
async function useProject(app) {
  await app.call("sessions.create", { agentId: "worker", cwd: app.project, title: "Earlier" });
  await app.waitForText("shop", "[aria-label='New session']");
}

test("a loop from the new-session box is checked and verified, and its history outlasts a relaunch", async (t) => {
  const app = await launchWithAgents(t, {
    worker: [
      lines("@@exec echo draft > notes.txt", "@@usage 1500 500 0.25", "@@say First try", "@@hold first", DONE),
      lines("@@exec echo ready > fixed.txt", "@@say Second try", DONE),
      lines("@@exec echo tested > test.txt", "@@say Third try", DONE),
    ],
    judge: ["@@say It has <b>no test</b>", lines("@@say I read the test", "@@say <promise>VERIFIED</promise>")],
  });
  await app.resize(900, 600);
  await useProject(app);
  await app.type(TASK, "Fix the login");
  await app.press("Control+Shift+L");
  await app.waitForText("Unverified", OPTIONS);
  await choose(app, "Verifier", "judge");
  await app.type(option("check"), "cat fixed.txt");
  await app.waitForText("the check passes and judge accepts the work", OPTIONS);
  await app.type(option("iterations"), "1x{Enter}");
  await app.waitForText("whole number", `${OPTIONS} [role=alert]`);
  await app.type(option("iterations"), "{Backspace}0{Enter}");

  await app.waitForText("Loop 1 of 10", BAR);
  await app.waitForText("First try", AGENT_SAYS);
  release(app, "first");
  await app.waitForText("The check passed, and judge accepted the work.", BAR);
  assert.match((await app.texts(BAR))[0], /Loop 3 of 10\s+Completed[^]*of 8 h\s+2k tokens\s+\$0\.25/);
  assert.deepEqual(await app.texts("[role=tab]"), ["Earlier", "Fix the login"]);

  await app.relaunch();
  await app.click(button("History", BAR));
  await app.waitForText("Verified", "dialog [aria-label^=Verdict]");
  const rows = (await app.texts(ITERATIONS)).map((row) => row.replace(/\s+/g, " "));
  assert.deepEqual(rows, ["1 Check failed +1 $0.25", "2 Rejected +1", "3 Completed +1"]);
  await app.press("ArrowUp");
  await app.waitForText("It has <b>no test</b>", "dialog [aria-label^=Verdict]");
  await app.press("Home");
  await app.waitForText("No such file", labelled("The check's output"));
  await app.waitForText("draft", labelled("Changes to notes.txt"));

  await app.click({ css: ITERATIONS, text: "Rejected" });
  await app.waitForText("It has <b>no test</b>", "dialog [aria-label^=Verdict]");
  await app.click(button("Transcript", "dialog"));
  await app.waitForText("Second try", `dialog ${AGENT_SAYS}`);
  assert.doesNotMatch((await app.texts("dialog [role=log]"))[0], /First try|Third try/);
  await app.click({ css: ITERATIONS, text: "Completed" });
  await app.click(button("Verifier", "dialog"));
  await app.waitForText("I read the test", `dialog ${AGENT_SAYS}`);

  await app.press("Escape");
  await app.click(button("Archive", "nav"));
  await app.waitForText("Nothing is archived");
});

test("with fresh sessions there is one tab, which shows the child and writes to it", async (t) => {
  const app = await launchWithAgents(t, {
    worker: [
      "@@say In the parent",
      lines("@@say In the child", "@@run true", "@@say Allowed", "@@hold child"),
      lines("@@say Heard you", DONE),
    ],
  });
  const { key } = await openSession(app, "Tidy up", { agentId: "worker" });
  await app.click(button("Loop"));
  await app.click(labelled("More loop options"));
  await choose(app, "Strategy", "Fresh each time");
  await send(app, "Tidy the imports");

  await app.waitForText("In the child", AGENT_SAYS);
  await app.find(APPROVAL);
  await tabIs(app, "Needs you");
  assert.deepEqual(await app.texts("[role=tab]"), ["Tidy up"]);
  assert.deepEqual(await app.texts("nav [aria-label=shop] button[title]:not([aria-label])"), ["Tidy up"]);
  await app.click(button("Inbox", "nav"));
  await app.waitForText("Tidy up", "[aria-label=Inbox]");
  await app.press("F8");
  await app.click(button("Allow", `[role=tabpanel] ${APPROVAL}`));
  await app.waitForText("Allowed", AGENT_SAYS);

  await send(app, "Keep the order");
  await app.waitForText("Keep the order", labelled("Queued messages"));
  const { loop } = await app.call("loops.get", { sessionKey: key });
  assert.equal((await app.call("chat.state", { sessionKey: loop.workerKey })).queue.length, 1);
  release(app, "child");
  await app.waitForText("Completed", BAR);
  await app.waitForText("Unverified", BAR);
  await app.waitForText("In the parent", AGENT_SAYS);
  assert.equal(await valueOf(app, MESSAGE), "");

  await app.click(button("History", BAR));
  await app.click(button("Transcript", "dialog"));
  await app.waitForText("Heard you", `dialog ${AGENT_SAYS}`);
});

test("a loop is paused by Esc while it verifies, resumed and cancelled, and an earlier one stays reachable", async (t) => {
  const app = await launchWithAgents(t, { worker: [DONE] });
  const { key } = await openSession(app, "Checkout", { agentId: "worker" });
  await choose(app, "Session actions", "Loop history");
  await app.waitForText("This session has had no loop", "dialog");
  await app.press("Escape");

  await app.call("loops.start", { sessionKey: key, prompt: "Slow one", check: "tail -f /dev/null" });
  await app.waitForText("Verifying", BAR);
  await tabIs(app, "Working");
  await app.waitForText("Verifying the work…", "[role=log]");
  await app.press("Escape");
  await app.waitForText("You interrupted it.", BAR);
  await untilIdle(app);
  await app.click(button("Resume", BAR));
  await app.waitForText("Verifying", BAR);
  await app.click(button("Pause", BAR));
  await app.waitForText("You paused it.", BAR);
  await app.click(button("Cancel", BAR));
  await app.waitForText("Cancelled", BAR);

  await app.click(button("Loop"));
  await send(app, "Quick one");
  await app.waitForText("Completed", BAR);
  await app.click(labelled("Hide the loop"));
  await app.waitUntilGone(BAR);
  await choose(app, "Session actions", "Loop history");
  await choose(app, "Loops of this session", "Slow one");
  await app.waitForText("Stopped", ITERATIONS);
});

test("a loop that has moved to another session waits there to be resumed", async (t) => {
  const app = await launchWithAgents(t, { worker: ["@@say Looking\n@@hold never", DONE] });
  const { loopId } = await openSession(app, "First", { agentId: "worker", message: "Fix it", loop: {} });
  await app.waitForText("Looking", AGENT_SAYS);
  const { key } = await app.call("sessions.create", { agentId: "worker", cwd: app.project, title: "Second" });
  await app.call("loops.rebind", { id: loopId, sessionKey: key });
  await app.waitUntilGone(BAR);

  await app.click({ css: "[role=tab]", text: "Second" });
  await app.waitForText("It has moved here", BAR);
  await app.click(button("Resume", BAR));
  await app.waitForText("Completed", BAR);
});

test("a loop that gets nowhere keeps one toast, and is answered in the Inbox", async (t) => {
  const app = await launchWithAgents(t, { worker: ["@@say Thinking"] });
  await app.click(button("Inbox", "nav"));
  await app.waitForText("Nothing waits for you");
  await app.call("sessions.create", { agentId: "worker", cwd: app.project, message: "Upgrade db", loop: {} });

  const card = labelled("Paused loop");
  await app.waitForText("changed no file", card);
  await tabIs(app, "Needs you");
  assert.deepEqual(await app.texts(`${TOASTS} h3`), ["Ralph Loop Paused"]);
  await app.click(labelled("Dismiss"));
  await app.click(button("Resume", card));
  await app.waitForText("iteration 6 of 100", card);
  await app.click(labelled("Dismiss"));
  await app.click(button("Cancel", card));
  await app.waitForText("Nothing waits for you");
});

test("a project's check must be trusted first, and the prompt is kept meanwhile", async (t) => {
  const files = { ".coppice/config.toml": 'check = "true"\n' };
  const app = await launchWithAgents(t, { worker: [DONE] }, { files });
  await useProject(app);
  await app.click(button("Loop"));
  await app.waitForText("until you trust it", OPTIONS);
  await app.type(TASK, "Fix the login{Enter}");
  await app.click(button("Review and trust", TOASTS));
  await app.click(button("Trust this project"));
  await app.waitForText("the project’s check passes", OPTIONS);
  assert.equal(await valueOf(app, TASK), "Fix the login");

  await app.type(TASK, "{Enter}");
  await app.waitForText("Fix the login", SELECTED_TAB);
  await app.waitForText("The check passed.", BAR);
});

test("a long history draws only the iterations in view, and finds an early transcript", async (t) => {
  const replies = Array.from({ length: 60 }, (_, at) =>
    lines(`@@exec echo ${at} > count.txt`, `@@say Step ${at + 1}.`),
  );
  const app = await launchWithAgents(t, { worker: replies }, { config: "[loops]\nsettle_ms = 0\n" });
  const { loopId } = await openSession(app, "Count", {
    agentId: "worker",
    message: "Count",
    loop: { maxIterations: 60 },
  });
  await until(
    "the loop to end",
    async () => (await app.call("loops.show", { id: loopId })).loop.status === "exhausted",
  );
  await app.waitForText("It has used its 60 iterations", BAR);

  await app.click(button("History", BAR));
  await app.waitForText("Step 60.", labelled("Iteration 60"));
  assert.ok((await app.findAll(ITERATIONS)).length < 40);
  await app.press("Home");
  await app.press("ArrowDown");
  await app.click(button("Transcript", "dialog"));
  await app.waitForText("Step 2.", `dialog ${AGENT_SAYS}`);
  assert.deepEqual(await app.texts(`dialog ${AGENT_SAYS}`), ["Step 2."]);
});
