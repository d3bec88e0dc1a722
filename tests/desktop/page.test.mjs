// What the shell promises the page, and what it keeps the page from.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { launch } from "../window/driver.mjs";

test("text that the page has not yet saved survives a quit", async (t) => {
  const app = await launch(t, { prepare: (sandbox) => (sandbox.project = sandbox.repository()) });
  await app.call("sessions.create", { agentId: "scripted", cwd: app.project, select: true });
  await app.find("textarea[aria-label=Message]");
  // With its timers stopped, the page saves only when the shell asks it to.
  await app.execute(() => void (window.setTimeout = () => 1));
  await app.type("textarea", "Half a thought");
  assert.deepEqual(await app.call("drafts.list"), { drafts: [] });

  await app.relaunch();
  assert.equal((await app.call("drafts.list")).drafts[0].text, "Half a thought");
});

test("the page reaches no server, and runs no script that it did not come with", async (t) => {
  const requests = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const app = await launch(t);

  await app.execute((url) => {
    window.refused = new Set();
    addEventListener("securitypolicyviolation", (event) => window.refused.add(event.effectiveDirective.split("-")[0]));
    const add = (tag, properties) => document.body.append(Object.assign(document.createElement(tag), properties));
    location.assign(`${url}/page`);
    window.open(`${url}/window`);
    fetch(`${url}/data`).catch(() => {});
    add("img", { src: `${url}/image` });
    add("link", { rel: "stylesheet", href: `${url}/style` });
    add("iframe", { src: `${url}/frame` });
    add("script", { src: `${url}/script` });
    add("script", { text: "window.ran = true" });
  }, `http://127.0.0.1:${server.address().port}`);
  await app.waitFor(() => ["connect", "img", "style", "frame", "script"].every((kind) => window.refused.has(kind)));

  assert.deepEqual(await app.execute(() => [location.protocol, "ran" in window]), ["tauri:", false]);
  await app.quit();
  assert.deepEqual(requests, []);
});
