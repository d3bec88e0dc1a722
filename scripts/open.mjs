// Opens the built app, or where that cannot be done shows the command line.
import { delimiter } from "node:path";
import { builtProgram } from "./cargo.mjs";
import { run, say } from "./shell.mjs";

const hasDisplay = process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** Agents inherit the app's environment, and what npm adds would point their `npm` and `tsc` at this repository. */
function withoutNpmAdditions() {
  const added = /^(INIT_CWD|npm_(?!config_).*|npm_config_(\w*prefix|user_agent))$/;
  const names = Object.keys(process.env).filter((name) => added.test(name));
  const folders = (process.env.PATH ?? "").split(delimiter);
  // npm's folders come first, and this is the last of them.
  const ownFrom = folders.findIndex((folder) => folder.endsWith("node-gyp-bin")) + 1;
  return {
    ...Object.fromEntries(names.map((name) => [name, undefined])),
    PATH: folders.slice(ownFrom).join(delimiter),
  };
}

/** @param {{ COPPICE_HOME?: string }} [home] */
export function openApp(home) {
  if (hasDisplay) {
    say("Opening Coppice");
    run([builtProgram("release", "coppice-desktop"), ...process.argv.slice(2)], { ...withoutNpmAdditions(), ...home });
  } else {
    const cli = builtProgram("release", "coppice");
    const command = home ? `COPPICE_HOME=${home.COPPICE_HOME} ${cli}` : cli;
    say(`There is no display, so the window cannot open. Coppice also works in a terminal:\n  ${command}\n`);
    run([cli, "--help"]);
  }
}
