// The headless engine, with 50 sessions in its store: starting, idling and answering.
import { setTimeout as pause } from "node:timers/promises";
import { memoryOf, wakeUpsOf } from "../support/processes.mjs";
import { sandboxWithTabs } from "./frame/sessions.mjs";
import { medians, medianTimes, time } from "./frame/timing.mjs";

const BARE = "bare SQLite behind a socket";
/** Long enough for idle helper threads, which tokio keeps for 10 s, to end. */
const SETTLE_SECONDS = 15;
const IDLE_SECONDS = 30;

export default async function measure(bench) {
  const sandbox = await sandboxWithTabs(bench, 50);
  const bareSandbox = bench.sandbox();
  const starts = [() => bench.serve(sandbox), () => bench.serveBare(bareSandbox)];

  const [start, bareStart] = await medians(21, ...starts.map((serve) => () => timeToFirstAnswer(serve)));
  const floor = { name: BARE, value: bareStart };
  bench.report({ name: "Engine: start to first answer", value: start, floor, target: { value: 50 } });

  const [engine, bare] = await Promise.all(starts.map((serve) => serve()));
  await idling(bench, engine, bare);
  await answering(bench, sandbox, engine, bare);
}

async function timeToFirstAnswer(serve) {
  let engine;
  const elapsed = await time(async () => {
    engine = await serve();
    await engine.call("sessions.list");
  });
  await engine.stop();
  return elapsed;
}

async function idling(bench, ...engines) {
  await Promise.all(engines.map((engine) => engine.call("sessions.list")));
  await pause(SETTLE_SECONDS * 1000);
  const before = engines.map(({ pid }) => wakeUpsOf(pid));
  await pause(IDLE_SECONDS * 1000);
  const [wakeUps, bareWakeUps] = engines.map(({ pid }, index) => {
    const after = wakeUpsOf(pid);
    const threads = new Set([...before[index].keys(), ...after.keys()]);
    // A thread that has ended woke up at least once to do so.
    const since = (id) => (after.has(id) ? after.get(id) - (before[index].get(id) ?? 0) : 1);
    return [...threads].reduce((total, id) => total + since(id), 0);
  });
  bench.report({
    name: `Engine: wake-ups in ${IDLE_SECONDS} s at idle`,
    value: wakeUps,
    unit: "",
    floor: { name: BARE, value: bareWakeUps },
    target: { value: 0 },
  });

  const [memory, bareMemory] = engines.map(({ pid }) => memoryOf(pid, "Rss"));
  const floor = { name: BARE, value: bareMemory };
  bench.report({ name: "Engine: memory at idle (RSS)", value: memory, unit: "MiB", floor, target: { value: 15 } });
}

async function answering(bench, sandbox, engine, bare) {
  await bare.call("hold", await engine.call("sessions.list"));
  const [list, echo] = await medianTimes(
    501,
    () => engine.call("sessions.list"),
    () => bare.call("echo"),
  );
  const floor = { name: "the same bytes, ready to send", value: echo };
  bench.report({ name: "`sessions.list` of 50, on an open socket", value: list, floor });

  const [cli, nothing] = await medianTimes(
    101,
    () => sandbox.run(bench.program("coppice"), ["ls"]),
    () => sandbox.run("true"),
  );
  bench.report({ name: "`coppice ls` of 50", value: cli, floor: { name: "running `true`", value: nothing } });
}
