import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "./driver.mjs";
import { button, choose, launchWithProject, MESSAGE, openSession, SELECTED_TAB, TASK, valueOf } from "./steps.mjs";

const TABS = "[role=tab]";

test("11 tabs, their order, the selection and drafts last through five launches, which start no agent", async (t) => {
  const app = await launchWithProject(t);
  const titles = [..."ABCDEFGHIJKL"].map((letter) => `Task ${letter}`);
  for (const title of titles) await openSession(app, title);
  await app.press("Control+w");
  await app.press("Control+1");
  await app.waitForText("Task A", SELECTED_TAB);
  await app.press("Control+w");
  await app.press("Control+Shift+t");
  await app.waitForText("Task A", SELECTED_TAB);
  await app.type(MESSAGE, "für später");
  await app.press("Control+n");
  await app.type(TASK, "a new idea");
  const order = [...titles.slice(1, -1), "Task A"];
  const starts = () => readFileSync(join(app.agentHome, "starts"), "utf8");
  const startedBefore = starts();

  for (const launch of [1, 2, 3, 4, 5]) {
    const title = order[launch - 1];
    await app.press(`Control+${launch}`);
    await app.waitForText(title, SELECTED_TAB);
    await app.type(MESSAGE, `typed just before quit ${launch}`);
    await app.relaunch();
    await app.waitForText(title, SELECTED_TAB);
    assert.deepEqual(await app.texts(TABS), order);
    assert.equal(await valueOf(app, MESSAGE), `typed just before quit ${launch}`);
  }

  await app.press("Control+9");
  await app.waitForText("Task A", SELECTED_TAB);
  assert.equal(await valueOf(app, MESSAGE), "für später");
  await app.press("Control+n");
  assert.equal(await valueOf(app, TASK), "a new idea");
  assert.equal(starts(), startedBefore);
});

test("the sidebar shows who needs the user, and leads there", async (t) => {
  const app = await launchWithProject(t);
  const gate = join(app.root, "gate");
  await openSession(app, "Finishes", { message: `@@say Busy\n@@hold ${gate}` });
  await openSession(app, "Asks", { message: "@@run true" });
  const rests = await openSession(app, "Rests");
  await app.find('nav [aria-label="Needs you"]');
  await app.find('nav [aria-label="Working"]');
  writeFileSync(gate, "");
  await app.find('nav [aria-label="Done, unread"]');

  await app.click(button("Needs you"));
  await app.waitForText("Asks", SELECTED_TAB);
  await app.press("F8");
  await app.waitForText("Finishes", SELECTED_TAB);
  await app.waitUntilGone('nav [aria-label="Done, unread"]');
  await app.waitFor(() => document.getAnimations().length === 0);

  await app.click(button("Settings"));
  await app.find("section[aria-label=Settings]");
  await app.call("tabs.open", { sessionKey: rests.key });
  await app.waitForText("Rests", SELECTED_TAB);

  await app.press("F2");
  await app.type('[aria-label="Session title"]', "{End} well{Enter}");
  await app.waitForText("Rests well", "nav");
});

test("the theme is kept, and a preferences file of NUL bytes loses nothing else", async (t) => {
  const app = await launchWithProject(t);
  const storedTheme = (theme) =>
    until(`the ${theme} theme to be saved`, () => JSON.parse(readFileSync(app.preferencesFile)).theme === theme);
  const colorScheme = () => app.execute(() => getComputedStyle(document.body).colorScheme);
  await openSession(app, "Kept");
  await app.click(button("Settings"));
  await choose(app, "Theme", "Dark");
  await storedTheme("dark");
  await app.relaunch();
  await app.waitForText("Kept", SELECTED_TAB);
  assert.equal(await colorScheme(), "dark");

  await app.quit();
  writeFileSync(app.preferencesFile, Buffer.alloc(512));
  await app.open();
  await app.waitForText("Kept", SELECTED_TAB);
  assert.equal(await colorScheme(), "light dark");
  await app.click(button("Settings"));
  await choose(app, "Theme", "Light");
  await storedTheme("light");
});
