import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import {
  AGENT_SAYS,
  APPROVAL,
  button,
  choose,
  launchWithProject,
  paste,
  pickFolder,
  SELECTED_TAB,
  send,
  TASK,
  untilIdle,
} from "./steps.mjs";

const offline = join(root, "tests/agents/offline");

/** The scripted agent and the mock model follow the same directives. */
async function doTheMainJob(app, agent) {
  await app.waitForText("Welcome to Coppice");
  await app.waitForText("Found", "[aria-label=Agents]");
  await pickFolder(app, button("Choose a project"), app.project);
  await app.waitForText("from main");
  await choose(app, "Agent:", agent);
  await paste(app, TASK, "Greet the walrus\n@@run node -p 42 > answer.txt\n@@say Written");
  await app.press("Enter");

  await app.waitForText("node -p 42 > answer.txt", APPROVAL);
  await app.find(`${SELECTED_TAB} [aria-label="Needs you"]`);
  const [{ spawnedCwd, worktree }] = (await app.call("sessions.list", {})).sessions;
  assert.ok(!existsSync(join(spawnedCwd, "answer.txt")));
  await app.press("Alt+a");
  await app.waitForText("Written", AGENT_SAYS);
  await untilIdle(app);
  await app.waitForText(worktree.branch, "header");
  assert.equal(readFileSync(join(spawnedCwd, "answer.txt"), "utf8"), "42\n");
  assert.equal(app.git(app.project, "status", "--porcelain"), "");

  await app.relaunch();
  await app.waitForText("Greet the walrus", SELECTED_TAB);
  await app.waitForText("Written", AGENT_SAYS);
  await send(app, "@@find walrus");
  await app.waitForText("found", AGENT_SAYS);
  assert.deepEqual(await app.texts(AGENT_SAYS), ["Written", "found"]);
  // A conversation that had been started afresh from a summary would come with a notice.
  const { items } = await app.call("chat.history", { sessionKey: (await app.call("tabs.list", {})).selected });
  assert.deepEqual(
    items.filter(({ kind }) => kind === "notice"),
    [],
  );

  await app.press("Control+n");
  await app.find('[aria-label="Project: shop"]');
  await app.find(`[aria-label^="Agent: ${agent}"]`);
}

test("a task is done in its own worktree, and the conversation goes on after a relaunch", async (t) => {
  await doTheMainJob(await launchWithProject(t), "scripted");
});

test("the real Claude Code does the same, against the mock model", async (t) => {
  const trial = spawnSync(offline, ["true"], { encoding: "utf8" });
  if (trial.status !== 0 && !process.env.CI) return t.skip(`This system allows no network namespace: ${trial.stderr}`);

  // Each start gets a new home, so Claude keeps its conversations in a folder that outlasts it.
  function prepare({ home, agentHome }) {
    const command = [offline, "env", `CLAUDE_CONFIG_DIR=${agentHome}`, "claude"];
    appendFileSync(
      join(home, "config.toml"),
      `[agents.claude]\nprotocol = "claude"\ncommand = ${JSON.stringify(command)}\n`,
    );
  }
  await doTheMainJob(await launchWithProject(t, { prepare }), "Claude");
});
