// Runs the benchmark's areas, and prints one Markdown table: each figure beside its floor from the same run.
//
//   node tests/bench/main.mjs [--debug] [AREA...]
//
// An area is a module in this folder whose default export takes a Bench and reports rows to it.
import { readdirSync } from "node:fs";
import { cpus, loadavg, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { fail, say } from "../../scripts/shell.mjs";
import { Bench } from "./frame/bench.mjs";
import { table } from "./frame/table.mjs";

const { values, positionals } = parseArgs({ options: { debug: { type: "boolean" } }, allowPositionals: true });
const files = readdirSync(new URL(".", import.meta.url)).filter((file) => file.endsWith(".mjs") && file !== "main.mjs");
const known = files.map((file) => file.replace(/\.mjs$/, ""));
const unknown = positionals.find((area) => !known.includes(area));
if (unknown) fail(`There is no area "${unknown}". The areas are: ${known.join(", ")}.`);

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
console.log(`\n${machine}; ${profile} build; load ${loadBefore.toFixed(1)} before the run.\n\n${table(rows)}`);
if (process.exitCode) say("An area failed, so the table is incomplete.");
