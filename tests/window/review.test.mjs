import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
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
  onGithub,
  openSession,
  SELECTED_TAB,
  send,
  TASK,
  TOASTS,
  valueOf,
} from "./steps.mjs";

const PANEL = "aside[aria-label=Changes]";
const DIFF = "[aria-label=Diff]";
const CART = Array.from({ length: 40 }, (_, at) => `const item${at + 1} = price(${at + 1});\n`).join("");
const files = { "src/cart.js": CART };
const edit = (line, text) => `sed -i '${line}s/price/${text}/' src/cart.js`;
const sh = (app, cwd, script) => app.run("sh", ["-ec", script], { cwd });

async function reviewing(t, options) {
  const app = await launchWithProject(t, { files, ...options });
  const { key, entry } = await openSession(app, "Mend the cart", options?.session);
  await app.press("Control+d");
  await app.waitForText("No changes", PANEL);
  return { app, key, cwd: entry.spawnedCwd };
}

test("a change is reviewed, commented on, fixed, merged and archived", async (t) => {
  const replies = [`@@exec ${edit(2, "cost")}`, `@@exec sed -i s/cost/total/ src/cart.js\n@@say Renamed it`];
  const { app } = await reviewing(t, {
    prepare: (app) => app.addAgent("fixer", replies),
    session: { agentId: "fixer" },
  });
  await send(app, "Mend it");
  await app.waitForText("cost", `${DIFF} [data-change=added] [data-word]`);
  await app.waitForText("const", `${DIFF} [data-syntax=keyword]`);
  await app.waitForText("+1", "nav ins");

  await app.click(`${DIFF} [aria-label="Comment on line 2"]`);
  await app.type(":focus", "Call it <b>total</b>");
  await app.relaunch();
  await app.type(`${DIFF} textarea`, "{Enter}");
  await app.waitForText("Call it <b>total</b>", `${DIFF} [role=note]`);
  await app.click(button("Send to the agent"));
  await app.waitForText("src/cart.js:2\n> const item2 = cost(2);\nCall it <b>total</b>", "[role=log]");
  await app.waitForText("total", `${DIFF} [data-word]`);

  await choose(app, "Scope", "Latest turn");
  await app.waitForText("cost", `${DIFF} [data-change=removed]`);
  await app.click(labelled("Viewed src/cart.js"));
  await app.waitUntilGone(`${DIFF} code`);
  await app.click(button("Merge", PANEL));
  await app.click({ css: "dialog footer button:last-child", text: "Merge" });
  await app.click(button("Archive the session", "dialog"));
  await app.waitForText("Deleted “Mend the cart”", TOASTS);
  assert.match(readFileSync(join(app.project, "src/cart.js"), "utf8"), /item2 = total/);
});

test("by keyboard alone, a hunk is reverted and a line is commented on", async (t) => {
  const { app, cwd } = await reviewing(t);
  sh(app, cwd, `${edit(2, "first")}; ${edit(30, "second")}`);
  await app.waitForText("second", DIFF);
  await until("the diff to have the focus", async () => {
    await app.press("Tab");
    return app.execute(() => document.activeElement.ariaLabel === "Diff");
  });
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await app.press(key);
  await app.waitUntilGone({ css: `${DIFF} code`, text: "first" });
  assert.deepEqual(readFileSync(join(cwd, "src/cart.js"), "utf8").match(/first|second/g), ["second"]);
  await app.click(button("Undo", TOASTS));
  await app.waitForText("first", DIFF);

  await app.execute(() => document.querySelector("[aria-label=Diff]").focus());
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter"]) await app.press(key);
  await app.type("textarea[aria-label=Comment]", "Why?{Enter}");
  await app.find(button("1 comment"));
  await app.press("Control+Shift+Enter");
  await app.waitForText("src/cart.js:1", "[role=log]");

  await command(app, "Split diff");
  await app.waitFor(() => document.querySelector("[data-change=removed] + [data-change=added]"));
});

test("two sessions are warned of their collision, and the agent resolves the conflict", async (t) => {
  const { app, cwd } = await reviewing(t);
  const other = await app.call("sessions.create", { agentId: "scripted", cwd: app.project, title: "Add tax" });
  sh(app, cwd, edit(2, "ours"));
  sh(app, other.entry.spawnedCwd, edit(2, "theirs"));
  await app.waitForText("Conflicts with “Add tax”", PANEL);
  await app.find(`nav ${labelled("Conflicts with “Mend the cart”")}`);

  await app.call("worktrees.merge", { id: other.worktree.id });
  await app.waitUntilGone({ css: `${PANEL} h3`, text: "Conflicts" });
  await choose(app, "Commit, update", "Update from the base");
  await app.click(button("Ask the agent to fix it", TOASTS));
  await app.waitForText("these files conflict", "[role=log]");
  await app.waitForText("<<<<<<<", DIFF);
});

test("a session starts from an issue, is reviewed by another agent, and opens a pull request", async (t) => {
  const state = { issues: [{ number: 1, title: "Slow cart", body: "@@exec echo fast > speed.txt" }] };
  const { app } = await reviewing(t, { prepare: (app) => onGithub(app, state) });
  await app.press("Control+n");
  await app.click(button("From an issue"));
  await app.click({ css: "[role=option]", text: "Slow cart" });
  await until("the issue to be in the box", async () => (await valueOf(app, TASK)).includes("> Slow cart"));
  await app.type(TASK, "{Enter}");
  await app.waitForText("ok", AGENT_SAYS);
  await send(app, "@@exec echo fast > speed.txt");
  await app.waitForText("speed.txt", DIFF);

  await choose(app, "Commit, update", "Open a pull request");
  await app.waitForText("speed.txt", "dialog");
  await app.press("Control+Enter");
  await app.waitForText("#2 open", labelled("Pull request"));
  const file = join(app.env.HOME, "github.json");
  const known = JSON.parse(readFileSync(file, "utf8"));
  known.pulls[0].statusCheckRollup = [{ name: "unit tests", status: "COMPLETED", conclusion: "FAILURE" }];
  writeFileSync(file, JSON.stringify(known));
  await app.click(labelled("Look at the pull request"));
  await app.click(button("1 failed"));
  await app.waitForText("unit tests", labelled("Pull request"));

  await app.click(button("Review with…"));
  await app.type("dialog input", "scripted");
  await app.click({ css: "[role=option]", text: "scripted" });
  await app.waitForText("Review: ", SELECTED_TAB);
});

test("thousands of files and a huge one are drawn a screen at a time", async (t) => {
  const { app, cwd } = await reviewing(t);
  mkdirSync(join(cwd, "made"));
  for (let at = 0; at < 1500; at++) writeFileSync(join(cwd, `made/${at}.txt`), `File ${at}\n`);
  writeFileSync(join(cwd, "zz.txt"), Array.from({ length: 50_000 }, (_, at) => `Line ${at}\n`).join(""));
  await app.waitForText("1501 files", PANEL);
  await app.click(button("made", labelled("Changed files")));
  await app.click(button("zz.txt", labelled("Changed files")));
  await app.waitForText("Line 3", DIFF);
  await app.waitFor(() => {
    const diff = document.querySelector("[aria-label=Diff]");
    diff.scrollTop = diff.scrollHeight;
    return diff.textContent.includes("Line 49999");
  });
  assert.ok((await app.findAll(`${DIFF} code`)).length < 400);
});
