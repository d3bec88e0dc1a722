// Runs the benchmark's areas, and prints one Markdown table: each figure beside its floor from the same run.
//
//   node tests/bench/main.mjs [--debug] [AREA...]
//   node tests/bench/main.mjs --record      runs every area, and writes the table into docs/performance.md
//
// An area is a module in this folder whose default export takes a Bench and reports rows to it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus, loadavg, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { fail, root, say } from "../../scripts/shell.mjs";
import { Bench } from "./frame/bench.mjs";
import { table } from "./frame/table.mjs";

const options = { debug: { type: "boolean" }, record: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const files = readdirSync(new URL(".", import.meta.url)).filter((file) => file.endsWith(".mjs") && file !== "main.mjs");
const known = files.map((file) => file.replace(/\.mjs$/, ""));
const unknown = positionals.find((area) => !known.includes(area));
if (unknown) fail(`There is no area "${unknown}". The areas are: ${known.join(", ")}.`);
if (values.record && (values.debug || positionals.length > 0)) fail("--record takes a whole run of the release build.");

const profile = values.debug ? "debug" : "release";
const loadBefore = loadavg()[0];
const rows = [];
for (const area of positionals.length > 0 ? positionals : known) {
  say(`Measuring: ${area}`);
  const bench = new Bench(profile, rows);
  try {
    const { default: measure } = await import(`./${area}.mjs`);
    await measure(bench);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  } finally {
    await bench.close();
  }
}

const machine = `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
const figures = `${machine}; ${profile} build; load ${loadBefore.toFixed(1)} before the run.\n\n${table(rows)}`;
console.log(`\n${figures}`);
if (process.exitCode) fail("An area failed, so the table is incomplete.");
if (values.record) {
  const page = join(root, "docs/performance.md");
  const section = /^## Figures\n.*?(?=^## )/ms;
  writeFileSync(
    page,
    readFileSync(page, "utf8").replace(section, () => `## Figures\n\n${figures}\n\n`),
  );
  say(`Recorded in ${page}`);
}
