import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cli, MAIN, pageProcesses, startDesktop } from "../desktop/desktop.mjs";
import { firstLine } from "../support/sandbox.mjs";
import { until } from "./driver.mjs";
import { button, labelled, launchWithProject, openSession } from "./steps.mjs";

const PANEL = "[aria-label=Terminals]";
const ROWS = `${PANEL} .xterm-rows`;
const SHOWN_TAB = `${PANEL} [aria-pressed=true]`;
const KEYBOARD = `${PANEL} textarea`;
const env = { SHELL: "/bin/bash" };

const hasKeyboard = (app, css) => app.waitFor((focused) => document.activeElement.matches(focused), css);
const enter = (app, line) => app.type(KEYBOARD, `${line}{Enter}`);
const handles = async (app) => (await app.call("terminals.list")).terminals.map(({ handle }) => handle);

async function openPanel(app) {
  await app.press("Control+j");
  await app.waitForText("fix-login", ROWS);
  await hasKeyboard(app, KEYBOARD);
}

test("Ctrl+J gives a shell in the worktree, which has the keys, follows its size and outlasts a flood", async (t) => {
  const app = await launchWithProject(t, { env });
  await app.execute(() => addEventListener("securitypolicyviolation", (event) => (window.refused = event.blockedURI)));
  await openSession(app, "Fix login");
  const hasEmulator = () => app.execute(() => [...document.styleSheets].some(({ href }) => href?.includes("Panel")));
  assert.equal(await hasEmulator(), false);
  await openPanel(app);
  assert.equal(await hasEmulator(), true);

  await app.type(KEYBOARD, "echo on $(git branch --show-current) mistake");
  await app.press("Control+w");
  await enter(app, "then");
  await app.waitForText("on coppice/fix-login then", ROWS);

  const rowsShown = () => app.execute((rows) => document.querySelector(rows).children.length, ROWS);
  const before = await rowsShown();
  await app.type(labelled("Terminal height"), "{ArrowUp}{ArrowUp}{ArrowUp}");
  await until("the terminal to grow", async () => (await rowsShown()) > before);
  await enter(app, "echo $(tput lines) lines");
  await app.waitForText(`${await rowsShown()} lines`, ROWS);

  await enter(app, "yes");
  await app.waitForText("yes", SHOWN_TAB);
  await app.press("Control+c");
  await enter(app, "echo status $?");
  await app.waitForText("status 130", ROWS);

  await app.press("Control+j");
  await app.waitUntilGone(PANEL);
  await hasKeyboard(app, "[aria-label=Message]");
  await app.click("button[aria-label=Terminal]");
  await app.waitForText("status 130", ROWS);
  assert.equal(await app.execute(() => window.refused), null);
});

test("a session has several terminals, names the agent in one, and copies and pastes between them", async (t) => {
  const app = await launchWithProject(t, { env, files: { claude: "echo waiting; read line" } });
  await openSession(app, "Fix login");
  await openPanel(app);
  await enter(app, "clear; echo copied$((6 * 7)); sh claude");
  await app.waitForText("Claude", SHOWN_TAB);
  const word = await app.find({ css: `${ROWS} > div`, text: "copied42" });
  const { x, y } = await app.execute((row) => row.getBoundingClientRect().toJSON(), word);
  const to = (along) => ({ type: "pointerMove", x: Math.round(x + along), y: Math.round(y + 6) });
  const drag = [to(2), { type: "pointerDown", button: 0 }, to(200), { type: "pointerUp", button: 0 }];
  await app.webdriver("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions: drag }] });
  await app.press("Control+Shift+c");

  await app.click(labelled("New terminal"));
  await app.waitForText("bash", SHOWN_TAB);
  await app.waitForText("fix-login", ROWS);
  await app.type(KEYBOARD, "echo ");
  await app.press("Control+Shift+v");
  await app.waitForText("echo copied42", ROWS);
  await enter(app, "; exit");
  await app.waitForText("Claude", SHOWN_TAB);
  await hasKeyboard(app, KEYBOARD);

  await openSession(app, "Other");
  await app.waitUntilGone(PANEL);
  await app.press("Control+1");
  await app.waitForText("waiting", ROWS);
  await app.click(labelled("Close Claude"));
  await app.waitUntilGone(PANEL);
  assert.deepEqual(await handles(app), []);
});

test("Run asks for trust, runs the project's command, and shows how it ended", async (t) => {
  const files = { ".coppice/config.toml": "run = 'echo serving $COPPICE_WORKTREE_NAME; read line; exit 3'" };
  const app = await launchWithProject(t, { files });
  await openSession(app, "Fix login");
  await app.click(button("Run", "main header"));
  await app.waitForText("echo serving", "dialog");
  assert.deepEqual(await handles(app), []);
  await app.click(button("Trust", "dialog"));
  await app.waitUntilGone("dialog");

  await app.click(button("Run", "main header"));
  await app.waitForText("serving fix-login", ROWS);
  await enter(app, "");
  await app.waitForText("exit 3", SHOWN_TAB);
  await app.click(button("Run", "[role=tabpanel] > header"));
  await app.waitUntilGone({ css: PANEL, text: "exit 3" });
  assert.equal((await handles(app)).length, 1);
});

test("a new window shows the scrollback, in either theme, and answers no old query", async (t) => {
  const prepare = (app) => firstLine(app.spawn(cli, ["serve"]));
  const app = await launchWithProject(t, { env, prepare, preferences: { theme: "light" } });
  const textColour = () => app.execute((rows) => getComputedStyle(document.querySelector(rows)).color, ROWS);
  const pageColour = () => app.execute(() => getComputedStyle(document.body).color);
  await openSession(app, "Fix login");
  await openPanel(app);
  await enter(app, String.raw`read -sd R -p $'\e[6n' place; echo kept$((6 * 7))`);
  await app.waitForText("kept42", ROWS);
  const light = await textColour();
  assert.equal(light, await pageColour());

  await app.quit();
  writeFileSync(app.preferencesFile, JSON.stringify({ theme: "dark" }));
  await app.open();
  await app.waitForText("kept42", ROWS);
  assert.equal(await textColour(), await pageColour());
  assert.notEqual(await textColour(), light);
  await enter(app, "echo ${place:+same}shell");
  await app.waitForText("sameshell", ROWS);
});

test("a terminal goes on while the window is closed to the tray, and takes keys when it is back", async (t) => {
  const desktop = await startDesktop(t, { env: { COPPICE_UI_DIR: process.env.COPPICE_UI_DIR } });
  const app = await desktop.open();
  const { entry } = await desktop.startSession("Fix login", undefined, { select: true });
  const command = "read line; seq 100000; touch worked; cat > typed";
  const { handle } = await desktop.call("terminals.create", { cwd: entry.spawnedCwd, command });
  await desktop.closeWindow(MAIN);
  await until("the page's process to end", () => pageProcesses(app).length === 0);

  await desktop.call("terminals.write", { handle, text: "\r" });
  await until("the program to go on", () => existsSync(join(entry.spawnedCwd, "worked")));
  await desktop.opensWindow(() => desktop.panel.clickIcon());
  const window = await desktop.window(MAIN);
  const height = /HEIGHT=(\d+)/.exec(desktop.run("xdotool", ["getwindowgeometry", "--shell", window]))[1];
  await until("the terminal to take a line", async () => {
    await desktop.use(
      MAIN,
      "mousemove",
      "--window",
      window,
      "600",
      String(height - 100),
      "click",
      "1",
      "key",
      "x",
      "Return",
    );
    return readFileSync(join(entry.spawnedCwd, "typed"), "utf8").includes("x\n");
  });
});
