import { existsSync, readFileSync, watch, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parseArgs } from "node:util";

const { values } = parseArgs({
  strict: false,
  options: { home: { type: "string" }, "hold-handshake": { type: "string" }, replies: { type: "string" } },
});

/** @param {string} name */
export function setting(name) {
  return values[name]?.toString() ?? process.env[`SCRIPTED_${name.toUpperCase().replaceAll("-", "_")}`];
}

export const home = setting("home");

/** @param {string} name */
export function isOn(name) {
  return Boolean(setting(name) || (home && existsSync(resolve(home, name))));
}

/**
 * Resolves when the file exists, or `signal` aborts.
 * @param {string} name
 * @param {AbortSignal} [signal]
 */
export function gate(name, signal) {
  const path = resolve(home ?? ".", name);
  return new Promise((opened) => {
    const check = () => {
      if (!existsSync(path) && !signal?.aborted) return;
      watcher.close();
      opened(undefined);
    };
    const watcher = watch(dirname(path), check);
    signal?.addEventListener("abort", check);
    check();
  });
}

/** The first paragraph of the file of replies, which is used up unless it is the last. */
export function nextReply() {
  const name = setting("replies");
  if (!name) return undefined;
  const file = resolve(home ?? ".", name);
  const [first, ...rest] = readFileSync(file, "utf8").split("\n\n");
  if (rest.length > 0) writeFileSync(file, rest.join("\n\n"));
  return first;
}
