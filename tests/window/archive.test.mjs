import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { builtProgram } from "../../scripts/cargo.mjs";
import { isRunning } from "../support/processes.mjs";
import { until } from "./driver.mjs";
import { AGENT_SAYS, button, choose, launchWithProject, openSession, SELECTED_TAB, send, TOASTS } from "./steps.mjs";

async function launchWithUnsavedWork(t) {
  const app = await launchWithProject(t);
  const { worktree } = await openSession(app, "Half done", { message: "@@say Remember this" });
  await app.waitForText("Remember this", AGENT_SAYS);
  const notes = join(worktree.path, "notes.txt");
  writeFileSync(notes, "unsaved");
  return { app, worktree, notes };
}

async function deleteSession(app) {
  await choose(app, "Session actions", "Delete session");
  await app.waitForText("Deleted “Half done”", TOASTS);
  assert.deepEqual(await app.findAll("[role=tab]"), []);
}

test("deleting asks nothing, and Undo brings back the tab, the conversation and the files", async (t) => {
  const { app, worktree, notes } = await launchWithUnsavedWork(t);
  await deleteSession(app);
  assert.ok(!existsSync(worktree.path));
  await app.click(button("Undo", TOASTS));
  await app.waitForText("Half done", SELECTED_TAB);
  await app.waitForText("Remember this", AGENT_SAYS);
  assert.equal(readFileSync(notes, "utf8"), "unsaved");
});

test("a locked worktree stays, and the toast says where and why", async (t) => {
  const { app, worktree, notes } = await launchWithUnsavedWork(t);
  app.git(app.project, "worktree", "lock", worktree.path);
  await deleteSession(app);
  await app.waitForText(worktree.path, TOASTS);
  await app.waitForText("lock", TOASTS);
  assert.ok(existsSync(notes));
});

test("a teardown that failed while no window was open is told at the next launch", async (t) => {
  const files = { ".coppice/config.toml": 'teardown = "echo database in use; exit 1"\n' };
  const app = await launchWithProject(t, { files });
  await app.call("projects.trust", { cwd: app.project });
  const { key, worktree } = await openSession(app, "Half done");
  await app.quit();
  const cli = builtProgram("debug", "coppice");
  app.run(cli, ["call", "sessions.delete", JSON.stringify({ key })]);
  const { pid } = JSON.parse(app.run(cli, ["call", "engine.status"]));
  app.run(cli, ["call", "engine.shutdown"]);
  await until("the engine to stop", () => !isRunning(pid));

  await app.open();
  await app.waitForText("database in use", TOASTS);
  assert.ok(existsSync(worktree.path));
  await app.click(button("Archive"));
  await app.waitForText("Worktree left in place");
});

test("the Archive shows disk use, restores, and purges only after asking", async (t) => {
  const { app, worktree, notes } = await launchWithUnsavedWork(t);
  await deleteSession(app);
  await app.relaunch();
  await app.click(button("Archive"));
  await app.waitForText("Unmerged work");
  await app.waitForText("B on disk");
  await app.click(button("Restore"));
  await app.waitForText("Half done", SELECTED_TAB);
  assert.equal(readFileSync(notes, "utf8"), "unsaved");

  await deleteSession(app);
  await app.click('[aria-label="Dismiss"]');
  await app.click(button("Archive"));
  await app.waitForText("Unmerged work");
  const records = async () => (await app.call("worktrees.list", {})).worktrees.map(({ id }) => id);
  await app.click('[aria-label^="Purge"]');
  await app.waitForText("exists nowhere else", "dialog");
  await app.click(button("Cancel"));
  assert.deepEqual(await records(), [worktree.id]);
  await app.click('[aria-label^="Purge"]');
  await app.click(button("Purge for good"));
  await app.waitForText("Conversation only");
  assert.deepEqual(await records(), []);
});

test("a session whose folder was deleted offers repair", async (t) => {
  const { app, worktree } = await launchWithUnsavedWork(t);
  await app.quit();
  rmSync(worktree.path, { recursive: true });
  await app.open();
  await send(app, "Hello");
  await app.click(button("Repair", "main"));
  await app.waitForText("Repaired", TOASTS);
  await app.find(button("Continue", "main"));
  await send(app, "@@say Mended");
  await app.waitForText("Mended", AGENT_SAYS);
});
