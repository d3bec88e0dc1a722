// What Cargo knows about the workspace.
import { join } from "node:path";
import { fail, outputOf } from "./shell.mjs";

/**
 * @typedef {{ name: string, kind: "dev" | "build" | null }} Dependency
 * @returns {{ target_directory: string, packages: { name: string, dependencies: Dependency[] }[] }}
 */
export function workspace() {
  const json = outputOf(["cargo", "metadata", "--no-deps", "--format-version", "1"]);
  return JSON.parse(json ?? fail("Cannot read the workspace. Run `cargo metadata --no-deps` to see why."));
}

/**
 * Where Cargo puts a program, which CARGO_TARGET_DIR can move.
 * @param {"debug" | "release"} profile
 * @param {string} name
 */
export function builtProgram(profile, name) {
  return join(workspace().target_directory, profile, process.platform === "win32" ? `${name}.exe` : name);
}
