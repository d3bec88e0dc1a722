// Brings a machine that has Rust, Node and git to the point where the app builds.
import { fail, outputOf, run, say } from "../shell.mjs";
import { toBuild } from "./needs.mjs";
import { installNpmPackages } from "./npm.mjs";
import { installSystemPackages } from "./system.mjs";

/** @param {import("./needs.mjs").Need[]} [further] What the caller needs beyond that. */
export function setUp(further = []) {
  if (!outputOf(["cargo", "--version"])) fail("Coppice needs Rust. Install it from https://rustup.rs, then try again.");
  installSystemPackages([...toBuild, ...further]);
  installNpmPackages(".", "the window");
}

/** @param {string[]} [targets] Cargo's options for what to build, when that is not the two programs. */
export function buildRelease(targets = []) {
  say("Building Coppice. The first build takes several minutes.");
  run(["cargo", "build", "--release", "--locked", ...targets]);
}
