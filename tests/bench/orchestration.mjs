// Creating and completing tasks with calls pipelined, and what a worker costs beyond its agent.
import { medians, time } from "./frame/timing.mjs";

const LAYER = 100;

export default async function measure(bench) {
  const sandbox = bench.sandbox();
  const cwd = sandbox.repository();
  const engine = await bench.serve(sandbox);
  const call = (method, params) => engine.call(`orchestration.${method}`, params);
  const newRun = async () => (await call("runCreate", { objective: "Measure", cwd })).run.id;
  const scene = { bench, sandbox, engine, cwd, call, newRun };
  for (const part of [bookkeeping, working]) await part(scene);
}

/** Milliseconds a task. The graph is in layers, and each task depends on two of the layer before. */
async function createAndComplete({ call, newRun }, count) {
  const run = await newRun();
  const elapsed = await time(async () => {
    const layers = [];
    while (layers.length < count / LAYER) {
      const above = layers.at(-1);
      const create = async (_, index) => {
        const deps = above ? [above[index], above[(index + 1) % LAYER]] : [];
        return (await call("taskCreate", { run, spec: `Task ${index}\n${"Do the work. ".repeat(20)}`, deps })).task.id;
      };
      layers.push(await Promise.all(Array.from({ length: LAYER }, create)));
    }
    for (const layer of layers) {
      await Promise.all(layer.map((task) => call("taskUpdate", { task, status: "completed", result: "Done" })));
    }
  });
  return elapsed / count;
}

async function bookkeeping(scene) {
  const [small, large] = await medians(
    3,
    () => createAndComplete(scene, 1000),
    () => createAndComplete(scene, 10_000),
  );
  scene.bench.report({
    name: "A task created and completed, of 10,000",
    value: large,
    floor: { name: "the same, of 1,000", value: small },
    target: { ratio: 1.5 },
  });
  const bare = await scene.bench.serveBare();
  const [commit] = await medians(101, () => time(() => bare.call("commit", { spec: "Do the work." })));
  scene.bench.report({
    name: "One durable change to those 10,000, pipelined",
    value: large / 2,
    floor: { name: "one synced SQLite commit", value: commit },
    target: { value: 0.5 },
  });
}

async function working({ bench, engine, cwd, call, newRun }) {
  let onCompleted;
  await engine.subscribe(({ data }) => data.run?.status === "completed" && onCompleted());
  let files = 0;
  const work = () => `Work\n@@write ${++files}.txt text`;

  async function scheduled() {
    const run = await newRun();
    await call("taskCreate", { run, spec: `${work()}\n@@mcp worker_done {"summary":"Done"}`, check: "true" });
    const completed = new Promise((resolve) => (onCompleted = resolve));
    return time(() => Promise.all([call("runStart", { run, agent: "scripted" }), completed]));
  }
  const byHand = () =>
    time(async () => {
      const { runId, worktree } = await engine.call("sessions.create", { agentId: "scripted", cwd, message: work() });
      await engine.call("agent.wait", { runId });
      await engine.call("worktrees.merge", { id: worktree.id, check: "true" });
    });
  const [value, own] = await medians(11, scheduled, byHand);
  bench.report({
    name: "A task from `runStart` to merged",
    value,
    floor: { name: "the same session, check and merge by single calls", value: own },
  });
}
