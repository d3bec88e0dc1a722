// Fails when a crate depends on one that is not below it, or when the command line links a toolkit.
import { builtProgram, workspace } from "./cargo.mjs";
import { fail, outputOf } from "./shell.mjs";

/**
 * What each crate may use of the others, and of the libraries that belong to one layer.
 * @type {Record<string, string[]>}
 */
const allowed = {
  api: [],
  process: [],
  client: ["api"],
  store: ["api", "rusqlite"],
  git: ["api", "process", "git2"],
  agents: ["api", "process"],
  engine: ["api", "process", "store", "git", "agents"],
  cli: ["api", "process", "client", "engine", "clap"],
  desktop: ["api", "process", "client", "engine", "cli", "clap", "tauri", "gtk", "webkit2gtk"],
  testkit: ["api", "process", "client", "rusqlite"],
};
const guarded = new Set([...Object.keys(allowed), ...Object.values(allowed).flat()]);

/** @param {string} name */
const short = (name) => name.replace(/^coppice-/, "");

const faults = workspace().packages.flatMap(({ name, dependencies }) => {
  const mayUse = allowed[short(name)];
  if (!mayUse) return [`${name} has no place in scripts/check-layers.mjs`];
  return dependencies
    .filter((used) => used.kind !== "dev" && guarded.has(short(used.name)) && !mayUse.includes(short(used.name)))
    .map((used) => `${name} must not depend on ${used.name}`);
});

const cli = builtProgram("debug", "coppice");
const libraries = outputOf(["ldd", cli]) ?? fail(`Cannot list the libraries of ${cli}. Run \`cargo build\` first.`);
faults.push(...(libraries.match(/^\s*lib(gtk|gdk|webkit)\S*/gm) ?? []).map((name) => `coppice links ${name.trim()}`));

if (faults.length > 0) fail(faults.join("\n"));
console.log("Dependencies point down, and coppice links no GTK or WebKit.");
