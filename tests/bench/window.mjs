// The desktop app with 50 restored tabs, beside an empty Tauri window: launch and memory.
import { setTimeout as pause } from "node:timers/promises";
import { readyTimes } from "../support/log.mjs";
import { startPanel } from "../support/panel.mjs";
import { memoryOf } from "../support/processes.mjs";
import { firstLine, stop } from "../support/sandbox.mjs";
import { until } from "../support/wait.mjs";
import { sandboxWithTabs } from "./frame/sessions.mjs";
import { medians } from "./frame/timing.mjs";

const SETTLE_MS = 5000;

export default async function measure(bench) {
  const sandbox = await sandboxWithTabs(bench, 50);
  // Coppice sets this itself where there is no graphics card. The floor gets it too, so that both paint alike.
  sandbox.env.WEBKIT_SKIA_ENABLE_CPU_RENDERING = "1";
  await sandbox.startDesktop();
  await startPanel(sandbox, bench.program("examples/panel"));

  /** Both programs note the time at which their page reports its first usable frame. */
  const launcher = (program, readyAt) => async () => {
    const startedAt = Date.now();
    const child = sandbox.spawn(bench.program(program), [], { stdio: ["ignore", "pipe", "ignore"] });
    return { child, elapsed: (await readyAt(child, startedAt)) - startedAt };
  };
  const launchers = [
    launcher("coppice-desktop", (_, startedAt) => loggedReadyAt(sandbox.home, startedAt)),
    launcher("examples/empty-window", firstLine),
  ];

  const timers = launchers.map((launch) => async () => {
    const { child, elapsed } = await launch();
    await stop(child);
    return elapsed;
  });
  const [value, empty] = await medians(21, ...timers);
  const floor = { name: "an empty Tauri window", value: empty };
  bench.report({ name: "Launch to a usable window, 50 tabs", value, floor, target: { ratio: 1.5 } });

  const [own, bare] = [await memory(sandbox, launchers[0]), await memory(sandbox, launchers[1])];
  const row = (name, state, floorName) =>
    bench.report({ name, value: own[state], unit: "MiB", floor: { name: floorName, value: bare[state] } });
  row("Memory with the window open, 50 tabs (PSS)", "open", "an empty Tauri window");
  row("Memory in the tray, after closing it (PSS)", "closed", "the same, once closed");
}

/** The log has the time, so it is read seldom enough to leave the launch alone. */
function loggedReadyAt(home, since) {
  const check = () => readyTimes(home).find((time) => time > since);
  return until("the window to be ready", check, { interval: 200 });
}

async function memory(sandbox, launch) {
  const { child } = await launch();
  await pause(SETTLE_MS);
  const open = memoryOf(child.pid, "Pss");
  sandbox.run("xdotool", ["key", "alt+F4"]);
  await pause(SETTLE_MS);
  const closed = memoryOf(child.pid, "Pss");
  await stop(child);
  return { open, closed };
}
