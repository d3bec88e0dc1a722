import assert from "node:assert/strict";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scriptedAgentConfig } from "../../scripts/scripted-agent.mjs";
import { until } from "./driver.mjs";
import {
  AGENT_SAYS,
  button,
  choose,
  launchWithProject,
  openSession,
  pickFolder,
  SELECTED_TAB,
  TASK,
  valueOf,
} from "./steps.mjs";

async function launchAtTheBox(t, options) {
  const app = await launchWithProject(t, options);
  await openSession(app, "Earlier");
  await app.press("Control+n");
  await app.waitForText("from main");
  return app;
}

const newestSession = async (app) => (await app.call("sessions.list", {})).sessions.at(-1);

test("a failed start leaves no tab, and gives back the prompt with the cause, even after a relaunch", async (t) => {
  const app = await launchAtTheBox(t);
  const broken = join(app.agentHome, "fail-handshake");
  writeFileSync(broken, "");
  await app.type(TASK, "Do not lose this{Enter}");

  async function assertGivenBack() {
    await app.waitForText("scripted handshake failure", "main [role=alert]");
    assert.equal(await valueOf(app, TASK), "Do not lose this");
    assert.deepEqual(await app.texts("[role=tab]"), ["Earlier"]);
  }
  await assertGivenBack();
  await app.relaunch();
  await assertGivenBack();

  rmSync(broken);
  await app.type(TASK, "{Enter}");
  await app.waitForText("ok", AGENT_SAYS);
  await app.waitForText("Do not lose this", "[aria-label=You]");
  assert.deepEqual((await app.call("drafts.list", {})).drafts, []);
});

test("a rejected first message comes back at once, and can be discarded", async (t) => {
  const app = await launchAtTheBox(t);
  await app.type(TASK, "@@reject no capacity{Enter}");
  await app.waitForText("no capacity", "main [role=alert]");
  assert.equal(await valueOf(app, TASK), "@@reject no capacity");
  assert.deepEqual(await app.texts("[role=tab]"), ["Earlier"]);
  await app.click(button("Discard"));
  await until("the draft to go", async () => (await app.call("drafts.list", {})).drafts.length === 0);
});

test("a start that a crash cut off leaves no tab, and its prompt is kept", async (t) => {
  const app = await launchAtTheBox(t, { config: scriptedAgentConfig("slow", "--hold-handshake", "/never") });
  await choose(app, "Agent:", "slow");
  await app.type(TASK, "Cut off{Enter}");
  await app.find(`${SELECTED_TAB} [aria-label=Working]`);
  await app.relaunch("SIGKILL");
  await app.find('nav [aria-label="A session did not start"]');
  assert.deepEqual(await app.texts("[role=tab]"), ["Earlier"]);
  await app.press("Control+n");
  await app.waitForText("slow did not start", "main [role=alert]");
  assert.equal(await valueOf(app, TASK), "Cut off");
});

test("a folder that is no repository is worked in only once the user agrees", async (t) => {
  const app = await launchAtTheBox(t);
  const folder = join(app.root, "notes");
  mkdirSync(folder);
  await app.click('[aria-label^="Project:"]');
  await pickFolder(app, { css: "[role=menuitem]", text: "Open a folder" }, folder);
  await app.waitForText("not a git repository");
  await app.type(TASK, "@@cwd{Enter}");
  await app.waitForText("Choose where to work first");
  await app.click(button("Work in the folder"));
  await app.press("Enter");
  await app.waitForText(folder, AGENT_SAYS);
});

test("an existing branch, the model and the mode are the ones chosen", async (t) => {
  const app = await launchWithProject(t);
  app.git(app.project, "branch", "half-done");
  await openSession(app, "Earlier");
  await app.press("Control+n");
  await app.waitForText("from main");
  await choose(app, "Work in", "Existing branch");
  await choose(app, "Branch", "half-done");
  await choose(app, "Model", "arge");
  await choose(app, "Permissions", "Ask");
  await app.type(TASK, "@@model{Enter}");
  await app.waitForText("large", AGENT_SAYS);
  const { worktree, permissionMode } = await newestSession(app);
  assert.deepEqual([worktree.branch, permissionMode], ["half-done", "ask"]);
});

test("a project's setup is shown, and runs only once it is trusted", async (t) => {
  const files = { ".coppice/config.toml": 'setup = "echo prepared | tee ready.txt"\n' };
  const app = await launchAtTheBox(t, { files });
  const wasSetUp = async () => existsSync(join((await newestSession(app)).spawnedCwd, "ready.txt"));
  assert.equal(await wasSetUp(), false);

  await app.click(button("Review and trust", "main"));
  await app.waitForText("echo prepared | tee ready.txt", "dialog");
  await app.click(button("Trust this project"));
  await app.waitUntilGone(button("Review and trust", "main"));
  await app.type(TASK, "Go{Enter}");
  await app.waitForText("ok", AGENT_SAYS);
  await until("the setup to run", wasSetUp);
});
