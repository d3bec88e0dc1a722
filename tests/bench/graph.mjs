// A run's graph in the real window, at 1,000 tasks beside 100: opening it, and showing a change of status.
import { medians } from "./frame/timing.mjs";

const LEVEL = 25;

/** What the task at each place waits for. */
const SHAPES = {
  wide: (earlier) => earlier.slice(0, 1),
  deep: (earlier) => earlier.slice(-1),
  dense: (earlier) => earlier.slice(0, earlier.length - (earlier.length % LEVEL)).slice(-LEVEL),
};

export default async function measure(bench) {
  // The driver reads this when it loads.
  process.env.COPPICE_DESKTOP = bench.program("coppice-desktop");
  const { launch } = await import("../window/driver.mjs");
  const app = await launch();
  try {
    const cwd = app.repository();
    for (const shape of Object.keys(SHAPES)) await measureShape(bench, app, cwd, shape);
  } finally {
    await app.close();
  }
}

async function measureShape(bench, app, cwd, shape) {
  const runs = [await createRun(app, cwd, shape, 1000), await createRun(app, cwd, shape, 100)];
  const open = (run) => app.execute(timeOpening, run.title);
  async function change(run) {
    await open(run);
    return app.execute(timeChange, run.spare);
  }
  for (const [name, sample] of [
    ["Opening", open],
    ["A change of status in", change],
  ]) {
    const [value, small] = await medians(11, ...runs.map((run) => () => sample(run)));
    bench.report({
      name: `${name} a ${shape} graph of 1,000 tasks`,
      value,
      floor: { name: "the same with 100", value: small },
    });
  }
}

/** `spare` is a task near the middle of the first row, for which no other waits. */
async function createRun(app, cwd, shape, size) {
  const title = `${size} ${shape}`;
  const entry = (name, deps) => `[[tasks]]\nname = "${name}"\nspec = "${name}"\ndeps = ${JSON.stringify(deps)}`;
  const names = Array.from({ length: size - 1 }, (_, at) => `Step ${at}`);
  const entries = names.map((name, at) => entry(name, SHAPES[shape](names.slice(0, at))));
  const plan = [`objective = "${title}"`, ...entries.toSpliced(4, 0, entry("Spare", []))].join("\n");
  const { tasks } = await app.call("orchestration.runLoad", { plan, cwd });
  await app.waitForText(title, "nav button");
  return { title, spare: tasks.Spare };
}

/** Runs in the page: from the click to the end of the frame that shows the tasks. */
async function timeOpening(title) {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const link = [...document.querySelectorAll("nav button")].find((button) => button.textContent.includes(title));
  await painted();
  const start = performance.now();
  link.click();
  while (!document.querySelector(`[aria-label="Run: ${title}"] [role=option]`)) await painted();
  return performance.now() - start;
}

/** Runs in the page: from the call to the end of the frame that shows its result. */
async function timeChange(task) {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const node = document.getElementById(task);
  const before = node.dataset.state;
  const params = { task, status: before === "failed" ? "ready" : "failed" };
  await painted();
  const start = performance.now();
  await window.__TAURI_INTERNALS__.invoke("call", { method: "orchestration.taskUpdate", params });
  do await painted();
  while (node.dataset.state === before);
  return performance.now() - start;
}
