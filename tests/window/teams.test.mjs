import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  AGENT_SAYS,
  APPROVAL,
  button,
  choose,
  labelled,
  launchWithProject,
  openSession,
  SELECTED_TAB,
  TASK,
  valueOf,
} from "./steps.mjs";

const IDLE = "@@say Nothing to do";
const OPTIONS = labelled("Team options");
const TIMELINE = labelled("Timeline");
const STATUS = "main header [role=status]";

const tool = (name, input = {}) => `@@mcp ${name} ${JSON.stringify(input)}`;
const chatOf = (name) => `[aria-label="Chat of ${name}"]`;
const view = (name) => button(name, "[aria-label=View]");
const meter = (name) => `[role=meter][aria-label="${name}"]`;
const definition = (agents) =>
  Object.entries(agents)
    .map(([name, agent]) => `[[members]]\nname = "${name}"\nagent = "${agent}"\n`)
    .join("");

/** Opens the app with the team `crew`, whose first member leads. Each is an agent that gives its replies in turn. */
function launchWithCrew(t, members, options) {
  return launchWithProject(t, {
    ...options,
    prepare(app) {
      for (const [name, replies] of Object.entries(members)) app.addAgent(name, replies);
      mkdirSync(join(app.home, "teams"));
      const agents = Object.fromEntries(Object.keys(members).map((name) => [name, name]));
      writeFileSync(join(app.home, "teams/crew.toml"), definition(agents));
    },
  });
}

/** A project is offered in the new-session box once it has had a session. */
async function useProject(app) {
  await app.call("sessions.create", { agentId: "scripted", cwd: app.project, title: "Earlier" });
  await app.waitForText("shop", labelled("New session"));
}

async function openCrew(app) {
  const team = await app.call("teams.create", { name: "crew", cwd: app.project, objective: "Mend the cart" });
  await app.click(button("team 0/0", "nav"));
  await app.waitForText("Nobody is working");
  return team;
}

test("a team starts from the box, takes a task, an approval and a message, and its branch is merged", async (t) => {
  const app = await launchWithCrew(t, {
    lead: [
      IDLE,
      IDLE,
      `${tool("send", { to: "*", text: "<b>Well done</b>" })}\n@@hold report\n${tool("worker_done", { summary: "The cart is mended" })}`,
      IDLE,
    ],
    first: [
      [tool("task_claim"), "@@run echo mended > cart.txt", tool("worker_done", { summary: "Wrote it" })].join("\n"),
      IDLE,
    ],
    second: ["@@say Heard you"],
  });
  await useProject(app);
  await app.click(button("Team", "[data-prompt]"));
  await app.waitForText("second", OPTIONS);
  await app.type(TASK, "Mend the cart{Enter}");
  await app.waitForText("Nobody is working");
  await app.waitForText("Nothing to do", `${chatOf("lead")} ${AGENT_SAYS}`);
  assert.deepEqual(await app.texts(`nav ${labelled("Members of")} .truncate`), ["lead", "first", "second"]);
  assert.deepEqual(await app.texts({ css: "nav button", text: "first:" }), []);
  await app.waitForText("3 / 8", meter("Members"));

  await app.click(button("second", labelled("Team members")));
  await app.type(":focus", "Stand by{Enter}");
  await app.waitForText("Heard you", `${chatOf("second")} ${AGENT_SAYS}`);
  await app.waitForText("1 / 10,000", meter("Messages"));
  await app.waitForText("Stand by", `${chatOf("second")} [role=log]`);
  await app.click(button("Show the team’s instructions", chatOf("second")));
  await app.waitForText("How it works", chatOf("second"));

  await app.click(view("Tasks"));
  await app.waitForText("No tasks yet");
  await app.click(button("Add task"));
  await app.type(`${labelled("Task editor")} textarea`, "Write the cart");
  await choose(app, "Member:", "first");
  await app.click(button("Save"));
  await app.waitForText("Needs you", `${labelled("Claimed")} button`);
  await app.waitForText("first", `${labelled("Claimed")} button`);
  await app.waitForText("1 / 4", meter("At once"));
  assert.deepEqual(await app.findAll(labelled("Start a worker")), []);

  await app.click(view("Chats"));
  await app.click(button("Allow", `${chatOf("first")} ${APPROVAL}`));
  await app.click(view("Messages"));
  await app.waitForText("<b>Well done</b>", TIMELINE);
  assert.equal((await app.texts({ css: `${TIMELINE} article`, text: "Well done" })).length, 1);
  await app.waitForText("everyone", `${TIMELINE} article`);
  await choose(app, "Filter", "From or to second");
  await app.waitUntilGone({ css: `${TIMELINE} article`, text: "Wrote it" });
  await app.waitForText("Stand by", TIMELINE);

  writeFileSync(join(app.agentHome, "report"), "");
  await app.waitForText("Done", STATUS);
  await app.waitForText("The cart is mended");
  await app.click(button("Review and merge"));
  await app.click({ css: "dialog footer button:last-child", text: "Merge" });
  await app.waitForText("Merged into main", "dialog");
  assert.equal(app.git(app.project, "show", "main:cart.txt"), "mended");
});

test("a team is paused, loses its lead, is resumed and told from the inbox, stopped and deleted", async (t) => {
  const app = await launchWithCrew(t, { lead: [IDLE], first: ["@@say Heard you"] });
  const { teamRunId } = await openCrew(app);
  await app.click(button("Pause"));
  await app.waitForText("Paused", STATUS);
  await app.type(labelled("Message first"), "Later{Enter}");
  await app.waitForText("1 waiting", chatOf("first"));
  await app.waitForText("Waiting its turn", chatOf("first"));
  await app.click(button("Resume"));
  await app.waitForText("Heard you", chatOf("first"));

  await app.call("sessions.delete", { key: (await app.call("teams.get", { teamRunId })).leadSessionId });
  await app.waitForText("The team has no lead");
  assert.deepEqual(await app.texts("main header button[data-small]:not([data-square])"), ["Resume"]);
  await app.relaunch();
  await app.click(button("Inbox", "nav"));
  await app.click(button("Resume", labelled("Team with no lead")));
  await app.type(`${labelled("Idle team")} input`, "Carry on{Enter}");
  await app.click(button("Mend the cart", "nav"));
  await app.waitForText("Carry on", chatOf("lead"));

  await app.click(button("Stop…"));
  await app.click(button("Stop the team", "dialog"));
  await app.waitForText("You shut it down");
  await app.waitForText("Stopped", STATUS);
  await app.type(labelled("Message first"), "One more thing{Enter}");
  await app.waitForText("One more thing", `${chatOf("first")} [role=log]`);

  await choose(app, "Team actions", "Delete the team");
  await app.click(button("Delete the team", "dialog"));
  await app.waitForText("Your sessions will be listed here", "nav");
  assert.deepEqual((await app.call("teams.list")).teams, []);
});

test("a definition's mistake is shown, a project's needs trust, and a failed team says why", async (t) => {
  const files = { ".coppice/teams/pair.toml": definition({ lead: "scripted", first: "scripted" }) };
  const app = await launchWithCrew(t, { lead: [IDLE] }, { files });
  writeFileSync(join(app.home, "teams/crew.toml"), definition({ lead: "scripted", user: "scripted" }));
  await useProject(app);
  await app.type(TASK, "Mend the cart");
  await app.click(button("Team", "[data-prompt]"));

  await choose(app, "Team:", "crew");
  await app.waitForText('crew.toml: line 5: the name "user" is reserved', `${OPTIONS} [role=alert]`);
  assert.deepEqual(await app.findAll(button("Start", "[data-prompt]")), []);

  await choose(app, "Team:", "research");
  await app.click(button("Copy to edit"));
  await app.waitForText("teams/research.toml", OPTIONS);
  assert.ok(existsSync(join(app.home, "teams/research.toml")));

  await choose(app, "Team:", "pair");
  await app.click(button("Review and trust", OPTIONS));
  await app.waitForText(".coppice/teams/pair.toml", "dialog");
  await app.click(button("Trust this project"));
  writeFileSync(join(app.agentHome, "fail-handshake"), "");
  await app.click(button("Start", "[data-prompt]"));
  await app.waitForText("scripted handshake failure", "main [role=alert]");
  await app.waitForText("Failed", STATUS);

  await app.click(button("Try again…"));
  await app.find(labelled("Team: pair"));
  assert.equal(await valueOf(app, TASK), "Mend the cart");
});

test("a session leads a team, and stays when the team is deleted", async (t) => {
  const app = await launchWithCrew(t, { lead: [IDLE], first: [IDLE] });
  const { key } = await openSession(app, "My own");
  await choose(app, "Session actions", "Lead a team");
  await app.waitForText("first", OPTIONS);
  await app.type(labelled("Objective"), "Mend the cart");
  await app.click(button("Start the team"));
  await app.waitForText("Nobody is working");
  const [{ teamRunId }] = (await app.call("teams.list")).teams;
  assert.equal((await app.call("teams.get", { teamRunId })).leadSessionId, key);

  await app.click(labelled("Open lead in its tab"));
  await app.waitForText("My own", SELECTED_TAB);
  await app.click(button("Team", "main header"));
  await choose(app, "Team actions", "Delete the team");
  await app.click(button("Delete the team", "dialog"));
  await app.waitUntilGone(button("Mend the cart", "nav"));
  await app.waitForText("My own", "nav");
});

test("a flood of messages is drawn a page at a time, and ends the team at its bound", async (t) => {
  const app = await launchWithCrew(
    t,
    { lead: [IDLE], first: [IDLE] },
    { config: "[teams]\nmax_messages_per_run = 300" },
  );
  const { teamRunId } = await openCrew(app);
  await app.click(button("Pause"));
  const send = (at) => app.call("orchestration.send", { to: "first", text: `Note ${at}.`, teamRunId });
  for (let at = 1; at < 300; at++) await send(at);
  await app.click(view("Messages"));
  await app.waitForText("Note 299.", TIMELINE);
  await app.waitForText("299 / 300", meter("Messages"));
  assert.equal((await app.findAll(`${TIMELINE} article`)).length, 50);

  await app.click(button("Earlier"));
  await app.waitForText("Note 249.", TIMELINE);
  await send(300);
  await app.waitForText("300 / 300", meter("Messages"));
  assert.equal((await app.texts(`${TIMELINE} article p`)).at(-1), "Note 249.");
  for (const last of [199, 149, 99, 49]) {
    await app.click(button("Earlier"));
    await app.waitForText(`Note ${last}.`, TIMELINE);
  }
  await app.waitForText("Note 1.", TIMELINE);
  await app.click(button("Latest"));
  await app.waitForText("Note 300.", TIMELINE);

  await app.click(button("Resume"));
  await app.waitForText("It reached its bound of 300 messages");
  await app.waitForText("Out of messages", STATUS);
});
