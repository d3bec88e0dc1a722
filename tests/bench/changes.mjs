// A large diff in the real window, from the click on Changes to the frame that shows its first lines.
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { repositoryOf } from "./frame/repository.mjs";
import { medians, time } from "./frame/timing.mjs";

const lines = (count, round) =>
  Array.from({ length: count }, (_, at) => `export const value${at} = compute(${round}, "${at}");\n`).join("");

const SCENES = {
  "2,000 files": (folder, round) => {
    for (let at = 0; at < 2000; at++) writeFileSync(join(folder, `${at}.js`), lines(25, `${round}.${at}`));
  },
  "50,000 lines": (folder, round) => writeFileSync(join(folder, "large.js"), lines(50_000, round)),
};

export default async function measure(bench) {
  // The driver reads this when it loads.
  process.env.COPPICE_DESKTOP = bench.program("coppice-desktop");
  const { launch } = await import("../window/driver.mjs");
  const app = await launch();
  try {
    const cwd = repositoryOf(app, 2000);
    for (const [name, write] of Object.entries(SCENES)) await measureScene(bench, app, cwd, name, write);
  } finally {
    await app.close();
  }
}

async function measureScene(bench, app, cwd, name, write) {
  const { entry } = await app.call("sessions.create", { agentId: "scripted", cwd, title: name, select: true });
  await app.waitForText(name, "h1");
  const [staging, made] = [join(app.root, "staging"), join(entry.spawnedCwd, "made")];
  let rounds = 0;
  // The files appear all at once, so that the engine has read none of them before the click.
  async function fresh() {
    rmSync(made, { recursive: true, force: true });
    mkdirSync(staging);
    write(staging, ++rounds);
    await pause(1000);
    renameSync(staging, made);
  }
  async function byGit() {
    await fresh();
    const env = { ...app.env, GIT_INDEX_FILE: join(app.root, "index") };
    const git = (...args) => app.run("git", args, { cwd: entry.spawnedCwd, env });
    git("read-tree", "HEAD");
    return time(() => (git("add", "made"), git("diff", "--cached")));
  }
  const unread = () => fresh().then(() => app.execute(timeOpening));
  const [cold, warm, value] = await medians(7, unread, () => pause(500).then(() => app.execute(timeOpening)), byGit);
  const floor = { name: "`git add` and `git diff`", value };
  bench.report({
    name: `First screen of a diff of ${name}, written that moment`,
    value: cold,
    floor,
    target: { value: 300 },
  });
  bench.report({
    name: `First screen of a diff of ${name}, written earlier`,
    value: warm,
    floor,
    target: { value: 300 },
  });
}

/** Runs in the page. */
async function timeOpening() {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const toggle = () => document.querySelector("main header button[title^=Changes]").click();
  const start = performance.now();
  toggle();
  do await painted();
  while (!document.querySelector("[aria-label=Diff] code"));
  const elapsed = performance.now() - start;
  toggle();
  return elapsed;
}
