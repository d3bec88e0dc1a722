// What Linux says about running processes.
import { readdirSync, readFileSync } from "node:fs";

/** A process that has gone reads as empty. */
function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

const field = (text, name) => text.match(new RegExp(`^${name}:\\s*(\\S+)`, "m"))?.[1];
const sum = (numbers) => numbers.reduce((total, number) => total + Number(number ?? 0), 0);

export const isRunning = (pid) => (field(read(pid, "status"), "State") ?? "Z") !== "Z";

export const nameOf = (pid) => read(pid, "comm").trim();

export function childrenOf(parent) {
  const pids = readdirSync("/proc").map(Number).filter(Boolean);
  return pids.filter((pid) => field(read(pid, "status"), "PPid") === String(parent) && isRunning(pid));
}

const tree = (pid) => [pid, ...childrenOf(pid).flatMap(tree)];

/** MiB held by a process and all below it. "Pss" divides a shared page among its users, and "Rss" does not. */
export function memoryOf(pid, kind) {
  return sum(tree(pid).map((member) => field(read(member, "smaps_rollup"), kind))) / 1024;
}

/** How often the threads of a process and all below it have been given the processor, by thread. */
export function wakeUpsOf(pid) {
  const threads = tree(pid).flatMap((member) => readdirSync(`/proc/${member}/task`).map((id) => [member, id]));
  const switches = (status) => sum(["voluntary", "nonvoluntary"].map((kind) => field(status, `${kind}_ctxt_switches`)));
  return new Map(threads.map(([member, id]) => [id, switches(read(member, `task/${id}/status`))]));
}
