// Checkpoints on a large repository, and collisions among many worktrees.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { repositoryOf, settleIndexes } from "./frame/repository.mjs";
import { runTurn } from "./frame/sessions.mjs";
import { medians, time } from "./frame/timing.mjs";

const WORKTREES = 50;
/** Long enough for the record of a turn's end, which is taken in the background. */
const REST_MS = 200;

export default async function measure(bench) {
  await checkpoints(bench);
  await collisions(bench);
}

async function checkpoints(bench) {
  const sandbox = bench.sandbox();
  bench.addForgetfulAgent(sandbox, "quiet", "@@say Noted");
  const [cwd, engine] = [repositoryOf(sandbox, 20_000), await bench.serve(sandbox)];
  const { key, entry } = await engine.call("sessions.create", { agentId: "quiet", cwd });
  await settleIndexes(sandbox, [entry.spawnedCwd]);
  const turn = (edit) => async (round) => {
    await pause(REST_MS);
    if (edit) appendFileSync(join(entry.spawnedCwd, `src/${round}/${round * 100}.txt`), "More\n");
    return time(() => runTurn(engine, key, "Go on"));
  };
  const status = () => pause(REST_MS).then(() => time(() => sandbox.git(entry.spawnedCwd, "status")));
  const [edited, unchanged, value] = await medians(21, turn(true), turn(false), status);
  const floor = { name: "`git status`", value };
  bench.report({
    name: "A turn with its checkpoint, 20,000 files, one edited",
    value: edited,
    floor,
    target: { ratio: 2 },
  });
  bench.report({ name: "A turn with its checkpoint, 20,000 files, none edited", value: unchanged, floor });
  await engine.stop();
}

/** Each worktree edits its own line of one file, so every pair has to be merged, and neighbours conflict. */
async function collisions(bench) {
  const sandbox = bench.sandbox();
  const [repoRoot, engine] = [repositoryOf(sandbox, 2000), await bench.serve(sandbox)];
  const folders = [];
  while (folders.length < WORKTREES) folders.push((await engine.call("worktrees.create", { repoRoot })).path);
  await settleIndexes(sandbox, folders);
  function edit(folder, line) {
    const file = join(folder, "src/0/0.txt");
    writeFileSync(file, readFileSync(file, "utf8").split("\n").with(line, `${performance.now()}`).join("\n"));
  }
  const afterEditing = (count) => () => {
    folders.slice(0, count).forEach(edit);
    return time(async () => {
      const found = (await engine.call("worktrees.collisions", { repoRoot })).collisions.length;
      if (found !== WORKTREES - 1) throw new Error(`There are ${found} collisions.`);
    });
  };
  const [all, one, none] = await medians(7, afterEditing(WORKTREES), afterEditing(1), afterEditing(0));
  const floor = { name: "after all have changed", value: all };
  bench.report({
    name: "Collisions among 50 worktrees, after one has changed",
    value: one,
    floor,
    target: { ratio: 0.2 },
  });
  bench.report({ name: "Collisions among 50 worktrees, after none has changed", value: none, floor });
}
