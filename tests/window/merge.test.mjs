import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { button, choose, launchWithProject, openSession } from "./steps.mjs";

async function launchWithWork(t, files) {
  const app = await launchWithProject(t, { files: { "README.md": "old\n", ...files } });
  const { worktree } = await openSession(app, "Rewrite");
  writeFileSync(join(worktree.path, "README.md"), "new\n");
  writeFileSync(join(worktree.path, "zebra.txt"), "stripes\n");
  return { app, tip: () => app.git(app.project, "rev-parse", "main") };
}

const MERGE = { css: "dialog footer button:last-child", text: "Merge" };

test("a merge lists new files first, lands on the target, and can be undone", async (t) => {
  const { app, tip } = await launchWithWork(t);
  const before = tip();
  await app.click(button("Merge", "header"));
  await app.waitForText("1 new file", "dialog");
  assert.deepEqual(await app.texts("dialog li > span"), ["zebra.txt", "README.md"]);
  await choose(app, "Strategy", "Squash");
  await app.click(MERGE);
  await app.waitForText("Merged into main", "dialog");
  assert.equal(app.git(app.project, "log", "--format=%s"), "Rewrite\nStart");
  assert.equal(readFileSync(join(app.project, "zebra.txt"), "utf8"), "stripes\n");

  await app.click(button("Undo merge"));
  await app.waitForText("The merge is undone", "dialog");
  assert.equal(tip(), before);
});

test("a conflict names its files, and can be handed to the agent", async (t) => {
  const { app, tip } = await launchWithWork(t);
  writeFileSync(join(app.project, "README.md"), "mine\n");
  app.git(app.project, "commit", "--all", "--message=Mine");
  const before = tip();
  await app.click(button("Merge", "header"));
  await app.click(MERGE);
  await app.waitForText("README.md", '[aria-label="Files in conflict"]');
  assert.equal(tip(), before);
  await app.click(button("Ask the agent"));
  await app.waitForText("these files conflict:\n\n> README.md", "[role=log]");
});

test("a check needs trust, shows its output as it runs, and holds the merge back when it fails", async (t) => {
  const check = 'echo running-$((6 * 7)); until [ -e "$HOME/gate" ]; do sleep 0.05; done; exit 1';
  const { app, tip } = await launchWithWork(t, { ".coppice/config.toml": `check = '${check}'\n` });
  const before = tip();
  await app.click(button("Merge", "header"));
  await app.click(MERGE);
  await app.click(button("Review and trust", "dialog"));
  await app.click(button("Trust this project"));
  await app.waitUntilGone(button("Review and trust", "dialog"));

  await app.click(MERGE);
  await app.waitForText("Running the check", "dialog");
  await app.waitForText("running-42", "dialog [aria-label=Output]");
  writeFileSync(join(app.env.HOME, "gate"), "");
  await app.waitForText("The check failed", "dialog");
  await app.waitForText("running-42", "dialog [aria-label=Output]");
  assert.equal(tip(), before);
});
