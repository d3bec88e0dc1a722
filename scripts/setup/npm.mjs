// Installs a folder's npm packages, unless they are already what its lock file says.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root, run, say } from "../shell.mjs";

/**
 * @param {string} file
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(file) {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {};
}

/**
 * @param {string} folder From the top of the repository.
 * @param {string} purpose
 */
export function installNpmPackages(folder, purpose) {
  const installed = packagesIn(join(root, folder, "node_modules/.package-lock.json"));
  const current = Object.entries(packagesIn(join(root, folder, "package-lock.json"))).every(
    ([path, { version, optional }]) =>
      path === "" || (installed[path] ? installed[path].version === version : optional),
  );
  if (current) return;
  say(`Installing npm packages for ${purpose}`);
  run(["npm", "ci", "--prefix", join(root, folder), "--include=dev", "--no-audit", "--no-fund"]);
}
