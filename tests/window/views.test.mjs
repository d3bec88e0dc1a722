// Visits every view, empty and crowded, in both themes, and has axe-core judge each.
// With SCREENSHOTS set to a folder, it also saves each there, at three sizes. The docs use the middle one.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import {
  AGENT_SAYS,
  APPROVAL,
  button,
  choose,
  command,
  labelled,
  launchWithProject,
  MESSAGE,
  onGithub,
} from "./steps.mjs";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
if (process.env.SCREENSHOTS) mkdirSync(process.env.SCREENSHOTS, { recursive: true });
const SIZES = process.env.SCREENSHOTS
  ? [
      [1920, 1080],
      [1280, 800],
      [900, 600],
    ]
  : [[900, 600]];
const CART = `import { price } from "./prices.js";

/** The sum of a cart, in cents. */
export function total(cart) {
  let sum = 0;
  for (const line of cart.lines) {
    sum += price(line.item) * line.count;
  }
  return sum;
}
`;
const DISCOUNTED = CART.replace("total(cart)", "total(cart, code)")
  .replace("return sum;", "return Math.round(sum * (1 - discount(code)));")
  .replace("\n\n", '\nimport { discount } from "./discounts.js";\n\n');
const DISCOUNTS =
  'const CODES = new Map([["SPRING", 0.1]]);\n\nexport const discount = (code) => CODES.get(code) ?? 0;\n';
const TASKS = [
  "Round tax per line",
  "Upgrade the database driver",
  "Export orders as CSV, with every column that the accountants asked for",
  "修复登录页面",
  "Cache product images",
];

async function judging(app) {
  await app.webdriver("POST", "/execute/sync", { script: AXE, args: [] });
  const faults = [];
  async function judge(view) {
    for (const [width, height] of SIZES) {
      await app.resize(width, height);
      for (const theme of ["light", "dark"]) {
        await app.execute(async (shown) => {
          document.documentElement.dataset.theme = shown;
          // The second frame begins once the first is painted.
          for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
        }, theme);
        if (process.env.SCREENSHOTS)
          await app.screenshot(join(process.env.SCREENSHOTS, `${view}-${width}-${theme}.png`));
        if (width !== 900) continue;
        const found = await app.execute(async () => (await window.axe.run({ resultTypes: ["violations"] })).violations);
        const serious = found.filter(({ impact }) => impact === "serious" || impact === "critical");
        faults.push(
          ...serious.map(
            ({ id, nodes }) => `${view}, ${theme}: ${id}: ${nodes[0].html.slice(0, 160)} ${nodes[0].failureSummary}`,
          ),
        );
      }
    }
  }
  return { faults, judge };
}

async function visitPages(app, judge, prefix) {
  for (const name of ["Inbox", "Archive", "Usage", "Settings"]) {
    await app.click(button(name, "nav"));
    await app.waitForText(name, "h1");
    await app.waitUntilGone({ css: "[role=status]", text: "Loading" });
    await judge(`${prefix}-${name.toLowerCase()}`);
  }
}

async function inDialog(app, judge, view, text) {
  await app.waitForText(text, "dialog");
  await judge(view);
  await app.press("Escape");
  await app.waitUntilGone("dialog");
}

test("no view of a new user's has a serious fault", async (t) => {
  const app = await launchWithProject(t);
  const { faults, judge } = await judging(app);
  await app.waitForText("Claude");
  await judge("empty-welcome");
  await visitPages(app, judge, "empty");
  await app.click(button("Edit…"));
  await inDialog(app, judge, "settings-file", "Save");
  await app.press("Control+/");
  await inDialog(app, judge, "shortcuts", "Zoom");
  await app.call("sessions.create", { agentId: "scripted", cwd: app.project, select: true });
  await app.waitForText("No messages yet");
  await app.press("Control+d");
  await app.waitForText("No changes");
  await judge("empty-session");
  assert.deepEqual(faults, []);
});

test("no view of a busy day has a serious fault", async (t) => {
  const files = {
    "src/cart.js": CART,
    "README.md": "# Shop\n",
    ".coppice/config.toml": 'run = "echo Listening; cat"\n',
  };
  const app = await launchWithProject(t, {
    files,
    prepare(app) {
      onGithub(app, { issues: TASKS.map((title, at) => ({ number: at + 1, title })) });
      app.addAgent("helper", [
        "@@plan +Read the cart, +Add discount codes, >Test them\n@@say `total` now takes a code, and `discounts.js` lists the ones that count.\n@@usage 42000 1800 0.21\n@@run npm test",
      ]);
      mkdirSync(join(app.home, "teams"));
      writeFileSync(
        join(app.home, "teams/crew.toml"),
        ["lead", "backend", "frontend"].map((name) => `[[members]]\nname = "${name}"\nagent = "scripted"\n`).join(""),
      );
    },
  });
  const { faults, judge } = await judging(app);
  const cwd = app.project;
  const start = (title, message, more) =>
    app.call("sessions.create", { agentId: "scripted", cwd, title, message, ...more });
  const others = [];
  for (const [at, title] of TASKS.entries())
    others.push(
      await start(
        title,
        at === 1 ? "@@fail The model is overloaded" : `@@exec seq ${at * 7} > README.md\n@@usage 9000 400 0.04`,
      ),
    );
  await app.call("sessions.delete", { key: others[4].key });
  await app.call("sessions.delete", { key: others[3].key });
  const main = await start("Add discount codes", "Add discount codes to the cart", { agentId: "helper", select: true });
  const folder = main.entry.spawnedCwd;
  writeFileSync(join(folder, "src/cart.js"), DISCOUNTED);
  writeFileSync(join(folder, "src/discounts.js"), DISCOUNTS);
  writeFileSync(
    join(others[0].entry.spawnedCwd, "src/cart.js"),
    CART.replace("return sum;", "return sum + tax(cart);"),
  );
  await app.find(APPROVAL);
  await app.find(`nav ${labelled("Conflicts with")}`);
  await judge("session");

  await app.call("comments.set", {
    sessionKey: main.key,
    path: "src/cart.js",
    line: 10,
    text: "Round each line, and not the sum.",
  });
  await app.press("Control+d");
  await app.find("[data-syntax=keyword]");
  await judge("changes");
  writeFileSync(join(folder, "logo.png"), readFileSync(new URL("../../src-tauri/icons/128x128.png", import.meta.url)));
  await app.call("github.publish", { id: main.worktree.id });
  await app.press("Control+d");
  await app.press("Control+d");
  await app.find(labelled("Pull request"));
  await command(app, "Widen");
  await command(app, "Split diff");
  await app.find("figure img");
  await judge("changes-wide");
  await choose(app, "Commit, update", "Push");
  await inDialog(app, judge, "push", "3 changed files");
  await app.press("Control+Shift+m");
  await inDialog(app, judge, "merge", "3 changed files");
  await app.press("Control+d");

  await app.click(labelled("Session actions"));
  await inDialog(app, judge, "menu", "Fork");
  await app.press("Control+k");
  await app.type("dialog input", "co");
  await app.type("dialog input", "des");
  await inDialog(app, judge, "palette", "In transcripts");
  await app.click(button("Run", "main header"));
  await app.waitForText("echo Listening", "dialog");
  await judge("trust");
  await app.click(button("Trust this project"));
  await app.click(button("Run", "main header"));
  await app.waitForText("localhost:");
  await judge("run-tab");
  await app.click(labelled("Terminal"));
  await app.click(MESSAGE);
  await command(app, "Show a chat beside");
  await app.click({ css: "[role=option]", text: TASKS[1] });
  await app.press("Control+f");
  await app.type(labelled("Find in this chat"), "code");
  await app.find("[data-found]");
  await judge("beside");
  await app.click(labelled("Close the second chat"));
  await visitPages(app, judge, "busy");

  await app.press("Control+n");
  await app.click(button("From an issue"));
  await inDialog(app, judge, "github", TASKS[0]);
  await app.click(button("Loop", "[data-prompt]"));
  await judge("new-session");

  const { loop } = await app.call("loops.start", {
    sessionKey: others[2].key,
    prompt: "@@exec date +%N > stamp",
    maxIterations: 3,
  });
  await app.call("tabs.open", { sessionKey: loop.sessionKey });
  await app.waitForText("3 of 3", "[data-loop-bar]");
  await judge("loop");
  await app.click(button("History"));
  await inDialog(app, judge, "loop-history", "stamp");

  const compared = await app.call("comparisons.start", {
    agentIds: ["scripted", "scripted"],
    cwd,
    message: "Try\n@@exec pwd | cksum > README.md",
  });
  await app.call("tabs.open", { sessionKey: compared.sessions[0].key });
  await app.click(button("Compare"));
  await app.find("section + section [aria-label=Diff] code");
  await judge("compare");

  const { run } = await app.call("orchestration.runCreate", { objective: "Rebuild the checkout", cwd });
  const deps = [];
  for (const spec of TASKS)
    deps.push((await app.call("orchestration.taskCreate", { run: run.id, spec, deps: deps.slice(0, 1) })).task.id);
  await app.click(button("Rebuild the checkout", "nav"));
  await app.click({ css: "main section *", text: TASKS[0] });
  await judge("run");

  await app.call("teams.create", { name: "crew", cwd, objective: "Speed up the shop" });
  await app.click(button("Speed up the shop", "nav"));
  await app.waitForText("Nobody is working");
  await app.find(AGENT_SAYS);
  await judge("team");
  for (const view of ["Tasks", "Messages"]) {
    await app.click(button(view, "[aria-label=View]"));
    await judge(`team-${view.toLowerCase()}`);
  }
  assert.deepEqual(faults, []);
});
