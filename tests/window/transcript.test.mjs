import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { AGENT_SAYS, button, launchWithProject, openSession, SELECTED_TAB, send, serve, untilIdle } from "./steps.mjs";

const LOG = "[role=log]";

/** Runs in the page. Rows that have just come into view take a frame or two to be measured. */
async function topRow(css) {
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  const { left, top, width } = document.querySelector(css).getBoundingClientRect();
  return document.elementFromPoint(left + width / 2, top + 5)?.closest("[data-index]")?.textContent;
}

test("markup from an agent stays text, Markdown is drawn, and nothing remote loads", async (t) => {
  const app = await launchWithProject(t);
  const title = "<img src=x> <b>title</b>";
  await openSession(app, title);
  const html = `<script>window.ran = true</script>\\n\\nInline <img src=x onerror="window.ran = true"> &amp; **bold**`;
  const requested = [];
  const remote = await serve(t, (request, response) => response.end(void requested.push(request.url)));
  const links = `![logo](${remote}/logo.png) [run](javascript:window.ran=true)`;
  await send(app, `@@say ${html}\\n\\n${links}\\n\\n\`\`\`js\\nconst tag = "<i>";\\n\`\`\``);

  await app.waitForText("const", `${AGENT_SAYS} [data-syntax=keyword]`);
  const [shown] = await app.texts(AGENT_SAYS);
  assert.match(shown, /<script>window\.ran = true<\/script>/);
  assert.match(shown, /Inline <img src=x onerror="window\.ran = true"> & bold/);
  assert.deepEqual(await app.texts(`${AGENT_SAYS} strong`), ["bold"]);
  assert.deepEqual(await app.texts(`${AGENT_SAYS} [role=link]`), ["Image: logo"]);
  assert.deepEqual(await app.texts(SELECTED_TAB), [title]);
  assert.equal(await app.execute(() => document.body.querySelectorAll("script, img, b, i, [href]").length), 0);
  assert.equal(await app.execute(() => "ran" in window), false);
  assert.deepEqual(requested, []);
});

test("of 250 MB of output, each 50 MB is folded, and is read a part at a time", async (t) => {
  const app = await launchWithProject(t);
  await openSession(app, "Noisy");
  await send(app, ...Array(5).fill("@@output 50000000"), "@@say Finished");
  await app.waitForText("Finished", AGENT_SAYS);
  assert.deepEqual(await app.findAll("[aria-label=Output]"), []);

  await app.click(`${LOG} [aria-expanded=false]:not([aria-haspopup])`);
  await app.waitForText("The start of 50 MB");
  await app.type(button("Show the end"), "{Enter}");
  await app.waitForText("Part 191 of 191");
  await app.type('[aria-label="Previous part"]', "{Enter}");
  await app.waitForText("Part 190 of 191");
  assert.ok((await app.execute(() => document.body.textContent.length)) < 300_000);

  await send(app, "@@say Still here");
  await app.waitForText("Still here", AGENT_SAYS);
});

test("a long transcript follows the stream, stays put once scrolled, keeps its place, and pages back to its start", async (t) => {
  const app = await launchWithProject(t);
  const gate = join(app.root, "gate");
  const messages = Array.from({ length: 250 }, (_, at) => `@@say Message-${at + 1}.`);
  await openSession(app, "Other");
  const { runId } = await openSession(app, "Long", { message: ["The very first", ...messages].join("\n") });
  await app.call("agent.wait", { runId });
  await app.relaunch();
  await app.waitForText("Message-250.", AGENT_SAYS);
  assert.ok((await app.findAll(AGENT_SAYS)).length < 50, "every row is drawn");

  await send(app, "@@say Followed", `@@hold ${gate}`, "@@say Unseen");
  await app.waitForText("Followed", AGENT_SAYS);
  await app.execute((log) => log.scrollBy(0, -1500), await app.find(LOG));
  await app.find(button("Latest"));
  const place = await app.waitFor(topRow, LOG);
  writeFileSync(gate, "");
  await untilIdle(app);
  assert.equal(await app.waitFor(topRow, LOG), place);

  await app.press("Control+1");
  await app.waitForText("No messages yet");
  await app.press("Control+2");
  assert.equal(await app.waitFor(topRow, LOG), place);

  await app.waitFor((css) => {
    const log = document.querySelector(css);
    log.scrollTop = 0;
    return log.textContent.includes("The very first");
  }, LOG);
  await app.click(button("Latest"));
  await app.waitForText("Unseen", AGENT_SAYS);
});

test("a turn that a crash cut off offers to continue", async (t) => {
  const app = await launchWithProject(t);
  await openSession(app, "Cut off");
  await send(app, "@@say Halfway", "@@hold never");
  await app.waitForText("Halfway", AGENT_SAYS);
  await app.relaunch("SIGKILL");
  await app.click(button("Continue", LOG));
  await app.waitUntilGone(button("Continue", LOG));
  await app.waitFor((css) => document.querySelectorAll(css).length > 1, AGENT_SAYS);
});
