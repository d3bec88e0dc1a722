import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "./driver.mjs";
import {
  AGENT_SAYS,
  APPROVAL,
  button,
  command,
  labelled,
  launchWithProject,
  openSession,
  SELECTED_TAB,
  TOASTS,
} from "./steps.mjs";

const FOUND = "[data-found]";

async function finished(app, title, message) {
  const created = await app.call("sessions.create", { agentId: "scripted", cwd: app.project, title, message });
  await app.call("agent.wait", { runId: created.runId });
  return created.key;
}

const isInView = (app) =>
  app.waitFor(() => {
    const { top, bottom } = document.querySelector("[data-found]").getBoundingClientRect();
    return top > 0 && bottom < innerHeight && CSS.highlights.get("found").size > 0;
  });

test("the palette opens a session, and a search opens at its hit, far back or in the archive", async (t) => {
  const app = await launchWithProject(t);
  const long = await finished(app, "Long one", "Begin\n@@exec echo $((6 * 7))persimmon");
  const { runId } = await app.call("chat.send", { sessionKey: long, message: "@@say Filler\n".repeat(400) });
  await app.call("agent.wait", { runId });
  await app.call("sessions.delete", { key: await finished(app, "Old one", "登录页面坏了") });
  await openSession(app, "Present");

  await app.press("Control+k");
  await app.type("dialog input", "42persimmon");
  await app.waitForText("Long one", "[role=option]");
  await app.press("Enter");
  await app.waitForText("42persimmon", FOUND);
  await isInView(app);
  await app.waitForText("Long one", SELECTED_TAB);

  await app.press("Control+k");
  await app.find("dialog input");
  await app.execute(() => document.execCommand("insertText", false, "页面"));
  await app.click({ css: "[role=option]", text: "Old one (archived)" });
  await app.waitForText("登录页面", `dialog ${FOUND}`);
  await app.click(button("Restore", "dialog"));
  await app.waitForText("Old one", SELECTED_TAB);

  await command(app, "Present");
  await app.waitForText("Present", SELECTED_TAB);
});

test("words are found within a chat, which is then exported", async (t) => {
  const app = await launchWithProject(t);
  const key = await finished(
    app,
    "Fruit",
    `Go\n@@exec echo ki''wi one\n${"@@say Filler\n".repeat(150)}@@exec echo ki''wi two`,
  );
  await app.call("tabs.open", { sessionKey: key });
  await app.waitForText("Filler", AGENT_SAYS);
  await app.press("Control+f");
  await app.type(labelled("Find in this chat"), "kiwi");
  await app.waitForText("1 of 2", "[role=search]");
  await app.waitForText("kiwi two", FOUND);
  await app.press("Enter");
  await app.waitForText("kiwi one", FOUND);
  await isInView(app);
  await app.press("Escape");
  await app.waitUntilGone(FOUND);

  await command(app, "Export");
  const xdotool = (...args) => app.run("xdotool", args).trim();
  const dialog = await until("the file dialog", () => xdotool("search", "--onlyvisible", "--name", "^Choose a file"));
  const file = join(app.env.HOME, "Fruit.md");
  await until("the file", () => existsSync(file) || void xdotool("windowactivate", "--sync", dialog, "key", "Return"));
  await app.waitForText("Exported", TOASTS);
  assert.match(readFileSync(file, "utf8"), /^# Fruit\n\n## You\n\nGo/);
});

test("the inbox has every session's approvals and failures, each settled in place", async (t) => {
  const app = await launchWithProject(t);
  await finished(app, "Broken", "@@fail The model is down");
  const { runId } = await app.call("sessions.create", {
    agentId: "scripted",
    cwd: app.project,
    title: "Asking",
    message: "@@run true",
  });
  await app.press("Control+i");
  await app.waitForText("2 waiting for you");
  await app.click(button("Allow", APPROVAL));
  assert.equal((await app.call("agent.wait", { runId })).status, "ok");
  await app.waitForText("The model is down", labelled("Failed turn"));
  await app.click(button("Continue", labelled("Failed turn")));
  await app.waitForText("Nothing waits for you");
});
