// Installs missing system packages with the distribution's own package manager.
import { attempt, fail, say } from "../shell.mjs";
import { isInstalled } from "./needs.mjs";

/** @import { Manager, Need } from "./needs.mjs" */

/** @type {Record<Manager, string[]>} */
const installCommands = {
  "apt-get": ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", "--no-install-recommends"],
  dnf: ["dnf", "install", "--assumeyes"],
  pacman: ["pacman", "--sync", "--needed", "--noconfirm"],
};

/** @param {Need[]} needs */
export function installSystemPackages(needs) {
  // macOS and Windows come with a webview.
  if (process.platform !== "linux") return;
  const missing = needs.filter((need) => !need.present());
  if (missing.length === 0) return;

  const manager = /** @type {Manager[]} */ (Object.keys(installCommands)).find(isInstalled);
  const packages = missing.flatMap((need) => (manager && need.packages[manager]) ?? []);
  if (manager && packages.length > 0) install(manager, packages);

  const left = missing.filter((need) => !need.present());
  if (left.length === 0) return;
  const list = left.map((need) => `  ${need.name} (on Debian: ${need.packages["apt-get"]})`).join("\n");
  fail(`These are missing, and this script cannot install them here:\n${list}\nInstall them, then run it again.`);
}

/**
 * @param {Manager} manager
 * @param {string[]} packages
 */
function install(manager, packages) {
  const command = [...installCommands[manager], ...packages];
  const byHand = `Run this as root, then try again:\n  ${command.join(" ")}`;
  const sudo = process.getuid?.() === 0 ? [] : ["sudo"];
  if (!sudo.every(isInstalled)) fail(`System packages are missing, and there is no sudo. ${byHand}`);

  say(`Installing system packages with ${[...sudo, manager].join(" ")}: ${packages.join(", ")}`);
  // One unreachable source fails the update, though the packages may well be in another.
  if (manager === "apt-get") attempt([...sudo, "apt-get", "update"]);
  if (!attempt([...sudo, ...command])) fail(`The packages could not be installed. ${byHand}`);
}
