import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isRunning } from "../support/processes.mjs";
import { Sandbox, stop } from "../support/sandbox.mjs";
import { cli, exitStatus, MAIN, pageProcesses, program, startDesktop, until } from "./desktop.mjs";

const enginePid = async (desktop) => (await desktop.call("engine.status")).pid;

test("a second launch, or `coppice open`, raises the first", async (t) => {
  const desktop = await startDesktop(t);
  const app = desktop.launch("--background");
  assert.equal(await enginePid(desktop), app.pid);
  assert.equal(await exitStatus(desktop.launch("--background")), 0);
  await desktop.shows();

  assert.equal(await exitStatus(await desktop.open()), 0);
  for (const raise of [() => desktop.launch(), () => desktop.spawn(cli, ["open"])]) {
    desktop.run("xdotool", ["windowminimize", "--sync", await desktop.window(MAIN)]);
    await desktop.shows();
    assert.equal(await exitStatus(raise()), 0);
    await desktop.hasFocus(MAIN);
  }
  assert.equal(pageProcesses(app).length, 1);
});

test("`coppice open` starts the app, and keeps the shell's variables to its project", async (t) => {
  const desktop = await startDesktop(t, { tray: false });
  const shell = { cwd: desktop.project, env: { ...desktop.env, SHOP_KEY: "42" } };
  await desktop.opensWindow(() => desktop.run(cli, ["open"], shell));
  await desktop.shows(MAIN);
  for (const [cwd, seen] of [
    [desktop.project, "42"],
    [desktop.repository("other"), "unset"],
  ]) {
    const session = await desktop.startSession("Look", "@@env SHOP_KEY", { cwd });
    await desktop.outcome(session);
    assert.equal((await desktop.call("chat.history", { sessionKey: session.key })).items.at(-1).text, seen);
  }
  const pid = await enginePid(desktop);
  await desktop.closeWindow(MAIN);
  await until("the app to exit", () => !isRunning(pid));
});

test("the app joins a running engine and leaves it running, or takes over when it ends", async (t) => {
  const desktop = await startDesktop(t);
  const served = desktop.spawn(cli, ["serve"], { stdio: "ignore" });
  const work = await desktop.startWork("Fix login");
  const guest = await desktop.open();
  await desktop.panel.choose("Quit (sessions keep running)");
  assert.equal(await exitStatus(guest), 0);
  assert.equal(await enginePid(desktop), served.pid);
  assert.equal((await desktop.call("sessions.list")).sessions[0].status, "working");

  const heir = await desktop.open();
  await stop(served, "SIGKILL");
  assert.equal(await enginePid(desktop), heir.pid);
  assert.equal(await desktop.outcome(work), "interrupted");
  await desktop.startWork("Add export");
  await until("the tray to follow", async () => (await desktop.panel.menu()).includes("Quit (1 still running)…"));
});

test("SIGTERM stops the engine, and keeps the window's size", async (t) => {
  const desktop = await startDesktop(t);
  const app = await desktop.open();
  const window = await desktop.window(MAIN);
  desktop.run("xdotool", ["windowsize", "--sync", window, "1000", "700"]);
  const work = await desktop.startWork("Fix login");
  app.kill("SIGTERM");
  assert.equal(await exitStatus(app), 0);
  assert.ok(!existsSync(join(desktop.home, "engine.json")));

  await desktop.open();
  assert.equal(await desktop.outcome(work), "interrupted");
  assert.match(desktop.run("xdotool", ["getwindowgeometry", await desktop.window(MAIN)]), /1000x700/);
});

test("a preferences file of NUL bytes costs only the preferences", async (t) => {
  const desktop = await startDesktop(t);
  const first = desktop.launch("--background");
  const { key } = await desktop.startSession("Fix login", "@@say Done", { select: true });
  await stop(first);
  const file = join(desktop.home, "window/preferences.json");
  mkdirSync(join(desktop.home, "window"), { recursive: true });
  writeFileSync(file, Buffer.alloc(4096));

  const app = await desktop.open();
  assert.deepEqual(await desktop.call("tabs.list"), { tabs: [{ sessionKey: key }], selected: key });
  await stop(app);
  assert.equal(JSON.parse(readFileSync(file, "utf8")).windowSize.width, 1200);
});

test("a page whose process dies is loaded again", async (t) => {
  const desktop = await startDesktop(t);
  const app = await desktop.open();
  await desktop.opensWindow(() => process.kill(pageProcesses(app)[0], "SIGKILL"));
  await desktop.shows(MAIN);
});

test("with no display it says so, and names the command line", (t) => {
  const sandbox = new Sandbox();
  t.after(() => sandbox.close());
  assert.throws(() => sandbox.run(program), { status: 1, stderr: /There is no display.*\n.*coppice --help/ });
  assert.ok(!existsSync(join(sandbox.home, "engine.json")));
});
