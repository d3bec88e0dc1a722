// Worktrees beside plain git, on a small and a large repository, with a pause between calls as a person leaves.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { until } from "../support/wait.mjs";
import { repositoryOf } from "./frame/repository.mjs";
import { median, medians, time } from "./frame/timing.mjs";

const ROUNDS = 5;
const PAUSE_MS = 1200;
const ADD = "git worktree add";

export default async function measure(bench) {
  await lifecycle(bench, 200, {});
  await lifecycle(bench, 20_000, { first: 1, create: 0.1, archive: 0.5, restore: 0.2 });
  await launch(bench);
}

async function lifecycle(bench, count, ratios) {
  const sandbox = bench.sandbox();
  const repoRoot = repositoryOf(sandbox, count);
  const engine = await bench.serve(sandbox);

  const samples = {};
  for (let round = 0; round <= ROUNDS; round++) {
    const timed = async (name, work) => {
      await pause(PAUSE_MS);
      const elapsed = await time(work);
      // The first round only warms up.
      if (round > 0) (samples[name] ??= []).push(elapsed);
    };
    await gitRound(sandbox, repoRoot, round, timed);
    await coppiceRound(sandbox, engine, repoRoot, timed);
  }

  const report = (title, name, floor) =>
    bench.report({
      name: `Worktree, ${count.toLocaleString("en")} files: ${title}`,
      value: median(samples[name]),
      floor: { name: floor, value: median(samples[floor]) },
      target: ratios[name] && { ratio: ratios[name] },
    });
  report("first create", "first", ADD);
  report("create", "create", ADD);
  report("archive, dirty", "archive", "git worktree remove --force");
  report("restore", "restore", ADD);
  report("restore after gc", "expand", ADD);
}

async function gitRound(sandbox, repoRoot, round, timed) {
  const path = join(sandbox.root, `plain-${round}`);
  await timed(ADD, () => sandbox.git(repoRoot, "worktree", "add", "--quiet", "-b", `plain-${round}`, path, "main"));
  makeDirty(path);
  await timed("git worktree remove --force", () => sandbox.git(repoRoot, "worktree", "remove", "--force", path));
}

async function coppiceRound(sandbox, engine, repoRoot, timed) {
  const made = [];
  for (const name of ["first", "create"]) {
    await timed(name, async () => made.push(await engine.call("worktrees.create", { repoRoot, baseRef: "main" })));
    // Nothing else is timed while the next spare is being made.
    const seal = join(sandbox.home, "worktrees/.aside/spares", made[0].repoFingerprint, "seal.json");
    await until("a spare checkout", () => existsSync(seal));
  }
  const remove = async ({ id }) => {
    const { removed, preservedReason } = await engine.call("worktrees.remove", { id });
    if (!removed) throw new Error(preservedReason);
  };
  const { id, path } = made[1];
  makeDirty(path);
  await timed("archive", () => remove({ id }));
  await timed("restore", () => engine.call("worktrees.restore", { id }));
  await remove({ id });
  await engine.call("worktrees.gc");
  await timed("expand", () => engine.call("worktrees.restore", { id }));

  for (const worktree of made) {
    await remove(worktree);
    await engine.call("worktrees.purge", { id: worktree.id });
  }
  // This waits for the trash to be emptied, and leaves no spare for the next round's first create.
  await engine.call("worktrees.gc");
}

function makeDirty(path) {
  writeFileSync(join(path, "note.txt"), "untracked\n");
  writeFileSync(join(path, "src/0/0.txt"), "edited\n");
}

async function launch(bench) {
  const samplers = [];
  for (const count of [500, 5]) {
    const sandbox = bench.sandbox();
    const repoRoot = sandbox.repository();
    const maker = await bench.serve(sandbox);
    for (let index = 0; index < count; index++) await maker.call("worktrees.create", { repoRoot, name: `w${index}` });
    await maker.stop();
    samplers.push(async () => {
      let engine;
      const elapsed = await time(async () => {
        engine = await bench.serve(sandbox);
        await engine.call("engine.snapshot");
      });
      await engine.stop();
      return elapsed;
    });
  }
  const [many, few] = await medians(21, ...samplers);
  const floor = { name: "with 5", value: few };
  bench.report({
    name: "Engine: start to first answer with 500 worktrees",
    value: many,
    floor,
    target: { ratio: 1.2 },
  });
}
