// Running other programs from the top of the repository, and talking to the person who ran the script.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** @param {string} message */
export function say(message) {
  console.error(`\n==> ${message}`);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  say(message);
  process.exit(1);
}

/**
 * @param {string[]} command
 * @param {import("node:child_process").SpawnSyncOptions} options
 */
function spawn([program = "", ...args], { env, ...options }) {
  // On Windows npm is a batch file, which only a shell can run.
  const shell = process.platform === "win32" && program === "npm";
  return spawnSync(program, args, { cwd: root, shell, ...options, env: { ...process.env, ...env }, encoding: "utf8" });
}

/**
 * Runs a command on this terminal, and says whether it succeeded.
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} [env] Laid over this process's environment. An undefined value removes the variable.
 */
export function attempt(command, env) {
  const { status, error } = spawn(command, { stdio: "inherit", env });
  if (error) fail(`Cannot run ${command[0]}: ${error.message}`);
  return status === 0;
}

/**
 * Runs a command on this terminal, and ends the script if it fails.
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} [env]
 */
export function run(command, env) {
  if (!attempt(command, env)) fail(`This failed: ${command.join(" ")}`);
}

/**
 * What a command prints, or undefined when it is missing or fails.
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} [env]
 */
export function outputOf(command, env) {
  const { status, stdout } = spawn(command, { maxBuffer: Infinity, env });
  return status === 0 ? stdout : undefined;
}
