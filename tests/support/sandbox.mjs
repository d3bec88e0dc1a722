// A temporary user: a home, a data directory, an environment, and the processes started for it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { scriptedAgentConfig } from "../../scripts/scripted-agent.mjs";
import { root } from "../../scripts/shell.mjs";

const live = new Set();
process.on("exit", () => live.forEach((sandbox) => sandbox.abandon()));
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

export const hasExited = (child) => child.exitCode !== null || child.signalCode !== null;

export async function exited(child) {
  if (!hasExited(child)) await once(child, "exit");
}

export async function firstLine(child) {
  for await (const line of createInterface({ input: child.stdout })) return line;
  throw new Error(`${child.spawnfile} ended without a word`);
}

function signalGroup(child, signal) {
  try {
    process.kill(-child.pid, signal);
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/** Ends a process from `Sandbox.spawn`, and whatever is left of its process group. */
export async function stop(child, signal = "SIGTERM") {
  child.kill(signal);
  const impatience = setTimeout(() => child.kill("SIGKILL"), 15_000);
  await exited(child);
  clearTimeout(impatience);
  signalGroup(child, "SIGKILL");
}

export class Sandbox {
  root = realpathSync(mkdtempSync(join(tmpdir(), "coppice-")));
  /** COPPICE_HOME */
  home = join(this.root, "data");
  /** Where the agent `scripted` keeps its conversations, and looks for gates and switches. */
  agentHome = join(this.root, "agent");
  env = {
    // Nothing of the developer's own: no agents, no git settings, no desktop.
    PATH: "/usr/local/bin:/usr/bin:/bin",
    HOME: join(this.root, "user"),
    XDG_RUNTIME_DIR: join(this.root, "run"),
    COPPICE_HOME: this.home,
    SHELL: "/bin/sh",
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
  };
  #children = [];

  /** `config` goes into config.toml, above the agent `scripted`. `env` adds to the environment. */
  constructor({ config = "", env } = {}) {
    live.add(this);
    for (const folder of [this.home, this.agentHome, this.env.HOME, this.env.XDG_RUNTIME_DIR])
      mkdirSync(folder, { mode: 0o700 });
    Object.assign(this.env, env);
    writeFileSync(
      join(this.home, "config.toml"),
      `${config}\n${scriptedAgentConfig("scripted", "--home", this.agentHome)}`,
    );
    writeFileSync(join(this.env.HOME, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  }

  /** Adds a scripted agent that gives these replies in turn, whatever it is asked. The last one repeats. */
  addAgent(id, replies) {
    const file = join(this.agentHome, `${id}-replies`);
    writeFileSync(file, replies.join("\n\n"));
    const config = scriptedAgentConfig(id, "--home", this.agentHome, "--replies", file);
    appendFileSync(join(this.home, "config.toml"), config);
  }

  /** Starts a process in a group of its own, which ends with the sandbox. */
  spawn(program, args = [], { env, ...options } = {}) {
    const defaults = { cwd: this.root, stdio: ["ignore", "pipe", "inherit"], detached: true };
    const child = spawn(program, args, { ...defaults, ...options, env: { ...this.env, ...env } });
    if (child.pid) this.#children.push(child);
    return child;
  }

  /** Runs a program to its end, and gives what it printed. */
  run(program, args = [], options = {}) {
    const defaults = { cwd: this.root, env: this.env, encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" };
    return execFileSync(program, args, { ...defaults, ...options });
  }

  git(cwd, ...args) {
    return this.run("git", args, { cwd }).trim();
  }

  /** Makes a repository with `files` in one commit on `main`, and gives its path. */
  repository(name = "project", files = { "README.md": "# Project\n" }) {
    const folder = join(this.root, name);
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    this.git(folder, "init", "--initial-branch=main");
    this.git(folder, "add", ".");
    this.git(folder, "commit", "--message=Start");
    return folder;
  }

  /** Gives everything started from now on a display, a window manager and a session bus of its own. */
  async startDesktop() {
    const screen = ["-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp", "-noreset"];
    const bus = ["--print-address", `--config-file=${join(root, "tests/support/bus.conf")}`];
    const quietly = { stdio: ["ignore", "pipe", "ignore"] };
    const servers = [this.spawn("Xvfb", screen, quietly), this.spawn("dbus-daemon", bus, quietly)];
    const [display, address] = await Promise.all(servers.map(firstLine));
    Object.assign(this.env, { DISPLAY: `:${display}`, DBUS_SESSION_BUS_ADDRESS: address });
    // This bus has no accessibility or settings service, and GTK would warn about each.
    Object.assign(this.env, { NO_AT_BRIDGE: "1", GSETTINGS_BACKEND: "memory" });
    await firstLine(this.spawn("openbox", ["--startup", "echo ready"], quietly));
  }

  async close() {
    while (this.#children.length > 0) await stop(this.#children.pop());
    this.abandon();
  }

  /** Cleans up without waiting, for a process that is about to exit. */
  abandon() {
    for (const child of this.#children) if (!hasExited(child)) signalGroup(child, "SIGTERM");
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    live.delete(this);
  }
}
