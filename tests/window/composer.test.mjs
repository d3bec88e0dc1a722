import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import {
  AGENT_SAYS,
  APPROVAL,
  button,
  launchWithProject,
  MESSAGE,
  openSession,
  paste,
  send,
  untilIdle,
  valueOf,
} from "./steps.mjs";

const QUEUE = '[aria-label="Queued messages"]';

test("queued messages can be edited and removed, and Esc interrupts", async (t) => {
  const app = await launchWithProject(t);
  await openSession(app, "Busy");
  await send(app, "@@say Working", "@@hold never");
  await app.waitForText("Working", AGENT_SAYS);
  await send(app, "@@say Dropped");
  await send(app, "@@say Kept");
  await app.waitForText("Kept", QUEUE);

  await app.click('[aria-label="Remove queued message"]');
  await app.waitUntilGone({ css: QUEUE, text: "Dropped" });
  await app.click('[aria-label="Edit queued message"]');
  await app.type('[aria-label="Queued message"]', "{End} and edited{Enter}");
  await app.waitForText("Kept and edited", QUEUE);

  await app.press("Escape");
  await app.click(button("Send now"));
  await app.waitForText("Kept and edited", AGENT_SAYS);
  assert.deepEqual(await app.texts(AGENT_SAYS), ["Working", "Kept and edited"]);
});

test("Enter sends neither during composition nor while completing a command", async (t) => {
  const app = await launchWithProject(t);
  await openSession(app, "Typing", { message: "Hello" });
  await app.waitForText("ok", AGENT_SAYS);
  await app.type(MESSAGE, "/rev");
  await app.waitForText("/review", "[role=option]");
  await app.press("Enter");
  await paste(app, MESSAGE, "日本語");
  await app.execute(
    (field) => field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", isComposing: true, bubbles: true })),
    await app.find(MESSAGE),
  );
  assert.equal(await valueOf(app, MESSAGE), "/review 日本語");
  assert.deepEqual(await app.texts("[aria-label=You]"), ["Hello"]);
});

test("an attached image reaches the agent, and a file that is no image is refused", async (t) => {
  const app = await launchWithProject(t);
  await openSession(app, "Pictures");
  await untilIdle(app);
  const fake = join(app.root, "fake.png");
  writeFileSync(fake, "not an image");
  async function attach(path) {
    const picker = await app.execute(() => document.querySelector("input[type=file]"));
    await app.webdriver("POST", `/element/${Object.values(picker)[0]}/value`, { text: path });
  }
  await attach(fake);
  await app.waitForText("Could not attach fake.png");
  await attach(join(root, "src-tauri/icons/32x32.png"));
  await app.find('[aria-label="Remove image 1"]');
  await send(app, "@@images");
  await app.waitForText("1", AGENT_SAYS);
  await app.waitFor(() => document.querySelector("[aria-label=You] img")?.naturalWidth === 32);
});

test("Deny refuses, and Always adds a rule that Settings can remove", async (t) => {
  const app = await launchWithProject(t);
  await openSession(app, "Asking");
  await send(app, "@@run touch refused", "@@run git status", "@@run git status", "@@say Through");
  await app.waitForText("touch refused", APPROVAL);
  await app.press("Alt+d");
  await app.waitForText("git status", APPROVAL);
  await app.click(button("Always", APPROVAL));
  await app.waitForText("Through", AGENT_SAYS);
  await untilIdle(app);
  assert.deepEqual(await app.texts(AGENT_SAYS), ["denied", "Through"]);

  await app.click(button("Settings"));
  await app.click('[aria-label^="Remove the rule for git"]');
  await app.waitForText("Removed the rule");
  assert.deepEqual((await app.call("projects.inspect", { cwd: app.project })).rules, []);
});
