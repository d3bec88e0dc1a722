// One iteration with no settle window: from the engine's sending of one message to its sending of the next.
import { repositoryOf, settleIndexes } from "./frame/repository.mjs";
import { median, medianTimes } from "./frame/timing.mjs";

/** Each figure is the median of this many iterations. */
const SPAN = 21;

export default async function measure(bench) {
  const small = await iterate(bench, 200, 500 + SPAN);
  const [early, late] = [5, 500].map((first) => median(small.times.slice(first - 1, first - 1 + SPAN)));
  const floor = { name: "`git status`", value: small.status };
  bench.report({ name: "A loop's iteration, 200 files", value: early, floor, target: { value: 10 } });
  bench.report({
    name: "A loop's 500th iteration",
    value: late,
    floor: { name: "its 5th", value: early },
    target: { ratio: 1.25 },
  });
  const large = await iterate(bench, 20_000, 5 + SPAN);
  bench.report({
    name: "A loop's iteration, 20,000 files",
    value: median(large.times.slice(4)),
    floor: { ...floor, value: large.status },
  });
}

/** The agent writes one file in each iteration, and its own time is counted in. */
async function iterate(bench, files, maxIterations) {
  const sandbox = bench.sandbox({ config: "[loops]\nsettle_ms = 0" });
  bench.addForgetfulAgent(sandbox, "writer", "@@append work.txt One more line\n@@say Getting there");
  const cwd = repositoryOf(sandbox, files);
  const engine = await bench.serve(sandbox);
  const { key, entry } = await engine.call("sessions.create", { agentId: "writer", cwd });
  await settleIndexes(sandbox, [entry.spawnedCwd]);
  const [status] = await medianTimes(SPAN, () => sandbox.git(entry.spawnedCwd, "status"));

  const sentAt = [];
  let resolve;
  const ended = new Promise((given) => (resolve = given));
  await engine.subscribe(({ data }) => {
    if (data.item?.kind === "user") sentAt.push(performance.now());
    if (data.loop && data.loop.status !== "running") resolve(data.loop);
  });
  await engine.call("loops.start", { sessionKey: key, prompt: "Go on", maxIterations });
  const { iteration, reason } = await ended;
  if (iteration !== maxIterations) throw new Error(reason);
  await engine.stop();
  return { status, times: sentAt.slice(1).map((time, index) => time - sentAt[index]) };
}
