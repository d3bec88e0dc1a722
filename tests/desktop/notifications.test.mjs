import assert from "node:assert/strict";
import { test } from "node:test";
import { MAIN, startDesktop, until } from "./desktop.mjs";

const notificationOf = ({ panel }, title) =>
  until(`a notification from "${title}"`, async () => (await panel.notifications()).find((n) => n.title === title));

const titles = async ({ panel }) => (await panel.notifications()).map(({ title }) => title);

test("a turn that ends or asks is announced, and a click opens its session", async (t) => {
  const desktop = await startDesktop(t);
  desktop.launch("--background");
  await until("the icon", desktop.panel.menu);

  await desktop.outcome(await desktop.startSession("Quiet", "@@say Done", { deliver: false }));
  const ended = await desktop.startSession("Fix login", "@@say Done");
  const announced = await notificationOf(desktop, "Fix login");
  await desktop.startSession("Upgrade db", "@@run echo '<b>' && true");
  const { body } = await notificationOf(desktop, "Upgrade db");
  assert.match(body, /&lt;b&gt;.* &amp;&amp; true/);
  assert.deepEqual(await titles(desktop), ["Fix login", "Upgrade db"]);

  await desktop.opensWindow(() => desktop.panel.clickNotification(announced));
  assert.equal((await desktop.call("tabs.list")).selected, ended.key);
});

test("the session that the user is looking at is not announced", async (t) => {
  const desktop = await startDesktop(t);
  await desktop.open();
  await desktop.use(MAIN);
  const watched = await desktop.startSession("Watched", "@@say Done", { select: true });
  await desktop.outcome(watched);
  await desktop.startSession("Behind", "@@say Done");
  await notificationOf(desktop, "Behind");
  assert.deepEqual(await titles(desktop), ["Behind"]);

  await desktop.closeWindow(MAIN);
  await desktop.shows();
  await desktop.call("chat.send", { sessionKey: watched.key, message: "@@say Again" });
  await notificationOf(desktop, "Watched");
});
