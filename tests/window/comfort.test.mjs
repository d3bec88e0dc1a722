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
  MESSAGE,
  openSession,
  SELECTED_TAB,
  send,
  TOASTS,
  untilIdle,
  valueOf,
} from "./steps.mjs";

const holds = (app, field, text) => until(`the box to hold ${text}`, async () => (await valueOf(app, field)) === text);
const tabsAre = (app, titles) =>
  until(`the tabs to be ${titles}`, async () => `${await app.texts("[role=tab]")}` === `${titles}`);

test("@ completes files, Up recalls prompts, any file is attached, and use is counted", async (t) => {
  const app = await launchWithProject(t, { files: { "src/the cart.js": "", "src/tax.js": "" } });
  await openSession(app, "Cart");
  await app.type(MESSAGE, "Read @cart");
  await app.waitUntilGone({ css: "[role=option]", text: "tax" });
  await app.waitForText("src/the cart.js", "[role=option]");
  await app.type(MESSAGE, "{Enter}now{Enter}");
  await app.waitForText("ok", AGENT_SAYS);
  await untilIdle(app);
  await send(app, "@@usage 50000 1000 0.5");
  await app.waitForText("26% context");

  await app.press("ArrowUp");
  await holds(app, MESSAGE, "@@usage 50000 1000 0.5");
  await app.press("ArrowUp");
  await holds(app, MESSAGE, 'Read @"src/the cart.js" now');
  for (const text of ["@@usage 50000 1000 0.5", ""]) {
    await app.press("ArrowDown");
    await holds(app, MESSAGE, text);
  }

  await app.execute(() => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["a,b"], "sales.csv"));
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  const path = await until("the file to be named", async () => /^@(.*) $/.exec(await valueOf(app, MESSAGE))?.[1]);
  assert.equal(readFileSync(path, "utf8"), "a,b");

  await command(app, "Usage");
  await app.waitForText("51k tokens · $0.50");
});

test("tabs are dragged, moved and pinned, and two chats sit side by side", async (t) => {
  const app = await launchWithProject(t);
  for (const title of ["One", "Two", "Three"]) await openSession(app, title);
  const origin = await app.find({ css: "[role=tab]", text: "One" });
  const actions = [
    { type: "pointerMove", origin, x: 0, y: 0 },
    { type: "pointerDown", button: 0 },
    { type: "pointerMove", origin: "pointer", x: 20, y: 0 },
    { type: "pointerMove", origin: "pointer", x: 230, y: 0 },
    { type: "pointerUp", button: 0 },
  ];
  await app.webdriver("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
  await tabsAre(app, ["Two", "One", "Three"]);
  await command(app, "Three");
  await app.press("Control+Shift+PageUp");
  await tabsAre(app, ["Two", "Three", "One"]);
  await command(app, "Pin tab");
  await tabsAre(app, ["Three", "Two", "One"]);
  await app.press("Control+w");
  await app.waitForText("This tab is pinned", TOASTS);

  await command(app, "Show a chat beside");
  await app.click({ css: "[role=option]", text: "One" });
  await app.relaunch();
  await app.waitForText("Three", SELECTED_TAB);
  const pane = (title) => `[role=tabpanel][aria-label=${title}]`;
  for (const title of ["Three", "One"]) {
    await app.click(`${pane(title)} ${MESSAGE}`);
    await app.type(":focus", "@@run true{Enter}");
    await app.find(`${pane(title)} ${APPROVAL}`);
  }
  await app.press("Alt+a");
  await app.waitUntilGone(`${pane("One")} ${APPROVAL}`);
  assert.equal((await app.call("approvals.list")).approvals.length, 1);
  await app.click(labelled("Close the second chat"));
  await app.waitUntilGone(pane("One"));
});

test("settings keep their comments, and zoom, login, the menu bar and the shortcut sheet work", async (t) => {
  const app = await launchWithProject(t, { config: "# My own notes" });
  const settings = () => readFileSync(join(app.home, "config.toml"), "utf8");
  await app.waitForText("Claude");
  app.run("xdotool", ["key", "F10"]);
  await until("the File menu", () =>
    app.run("xdotool", ["search", "--onlyvisible", "--class", "coppice"]).trim().includes("\n"),
  );
  app.run("xdotool", ["key", "Up", "Up", "Return"]);
  await app.type("input[aria-label=Editor]", "zed{Tab}");
  await until("the editor to be saved", () => settings().includes('editor = "zed"'));

  await app.click(button("Edit…"));
  await app.click("dialog textarea");
  await app.press("Control+End");
  await app.type(":focus", "[loops]{Enter}settle = 1");
  await app.press("Control+Enter");
  await app.waitForText("unknown field settle", "dialog [role=alert]");
  await app.type(":focus", "{ArrowLeft}{ArrowLeft}{ArrowLeft}{ArrowLeft}_ms");
  await app.press("Control+Enter");
  await app.waitUntilGone("dialog");
  assert.match(settings(), /# My own notes.*settle_ms = 1/s);

  const entry = join(app.env.HOME, ".config/autostart/Coppice.desktop");
  await app.click(labelled("Start at login"));
  await app.find(`${labelled("Start at login")}[aria-checked=true]`);
  assert.match(readFileSync(entry, "utf8"), /^Exec="?\/.*coppice-desktop"? --background$/m);
  await app.click(labelled("Start at login"));
  await until("the login item to go", () => !existsSync(entry));

  const width = await app.execute(() => innerWidth);
  await app.press("Control+=");
  await app.waitForText("110%");
  await app.relaunch();
  await app.waitFor((usual) => innerWidth < usual * 0.95, width);
  await app.press("Control+/");
  await app.waitForText("Find in this chat", "dialog");
});
