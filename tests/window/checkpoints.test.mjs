import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "./driver.mjs";
import {
  AGENT_SAYS,
  button,
  choose,
  command,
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

async function twoTurns(t, params) {
  const app = await launchWithProject(t, { prepare: (app) => app.addAgent("other", ["@@say Taking over"]) });
  const { entry } = await openSession(app, "Fruit", params);
  for (const fruit of ["kiwi", "mango"]) {
    await send(app, `Add ${fruit}`, `@@exec touch ${fruit}`, `@@say Added ${fruit}`);
    await app.waitForText(`Added ${fruit}`, AGENT_SAYS);
    await untilIdle(app);
  }
  return { app, has: (file) => existsSync(join(entry.spawnedCwd, file)) };
}

const pickOption = (app, text) => app.click({ css: "[role=option]", text });

test("a turn is rewound from its message, and the rewind is undone after a relaunch", async (t) => {
  const { app, has } = await twoTurns(t);
  await app.click(`[data-index]:nth-last-child(3) ${labelled("Turn actions")}`);
  await app.click({ css: "[role=menuitem]", text: "Rewind to before this" });
  await app.waitForText("Rewound", TOASTS);
  await app.waitUntilGone({ css: AGENT_SAYS, text: "mango" });
  await until("the message to be back", async () => (await valueOf(app, MESSAGE)).startsWith("Add mango"));
  assert.deepEqual([has("kiwi"), has("mango")], [true, false]);

  await app.relaunch();
  await app.waitForText("Added kiwi", AGENT_SAYS);
  await command(app, "Undo a rewind");
  await pickOption(app, "Add mango");
  await app.waitForText("Added mango", AGENT_SAYS);
  assert.deepEqual([has("mango"), await valueOf(app, MESSAGE)], [true, ""]);
});

test("in the user's own checkout a rewind asks first", async (t) => {
  const { app, has } = await twoTurns(t, { worktree: false });
  await command(app, "Rewind");
  await pickOption(app, "Add kiwi");
  await app.waitForText("would change kiwi, mango", "dialog");
  assert.ok(has("kiwi"));
  await app.click(button("Rewind", "dialog footer"));
  await app.waitForText("No messages yet");
  await app.click(button("Undo", TOASTS));
  await app.waitForText("Added mango", AGENT_SAYS);
  assert.ok(has("kiwi"));
});

test("a session is handed to another agent with its transcript", async (t) => {
  const { app } = await twoTurns(t);
  await choose(app, "Session actions", "Hand to another agent");
  await pickOption(app, "other");
  await app.waitForText("other: Fruit", SELECTED_TAB);
  await app.waitForText("Added mango", AGENT_SAYS);
  await send(app, "Go on");
  await app.waitForText("Taking over", AGENT_SAYS);
});

test("two agents get one prompt, and one of their diffs is kept", async (t) => {
  const app = await launchWithProject(t, {
    prepare: (app) => app.addAgent("other", ["@@exec echo theirs > answer.txt"]),
  });
  await app.call("sessions.create", { agentId: "scripted", cwd: app.project, title: "Earlier" });
  await app.waitForText("shop", labelled("New session"));
  await choose(app, "Agent", "+ other");
  await app.type(TASK, "@@exec echo ours > answer.txt{Enter}");
  await app.waitForText("ours", `section${labelled("scripted:")} code`);
  await app.waitForText("theirs", `section${labelled("other:")} code`);
  assert.deepEqual(await app.findAll(labelled("Conflicts with")), []);
  await app.click(button("Keep this one", `section${labelled("other:")}`));
  await app.waitForText("other:", SELECTED_TAB);
  await app.waitUntilGone(button("scripted:", "nav"));
  await app.click(button("Undo", TOASTS));
  await app.find(button("scripted:", "nav"));
});
