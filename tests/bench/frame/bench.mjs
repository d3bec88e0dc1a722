import { appendFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { builtProgram } from "../../../scripts/cargo.mjs";
import { scriptedAgentConfig } from "../../../scripts/scripted-agent.mjs";
import { connectToEngine } from "../../support/engine.mjs";
import { exited, Sandbox } from "../../support/sandbox.mjs";
import { until } from "../../support/wait.mjs";

/** What an area measures with. All that it makes through this is cleaned up after it. */
export class Bench {
  #programs;
  #rows;
  #sandboxes = [];

  constructor(profile, rows) {
    this.#programs = dirname(builtProgram(profile, "coppice"));
    this.#rows = rows;
  }

  /** `coppice`, `coppice-desktop`, or `examples/NAME` for one in tests/bench/programs. */
  program(name) {
    return join(this.#programs, name);
  }

  sandbox(options) {
    return this.#sandboxes[this.#sandboxes.push(new Sandbox(options)) - 1];
  }

  /** It gives one reply to everything, and saves no conversation, which would slow it as that grows. */
  addForgetfulAgent(sandbox, id, reply) {
    const file = join(sandbox.agentHome, id);
    writeFileSync(file, reply);
    appendFileSync(join(sandbox.home, "config.toml"), scriptedAgentConfig(id, "--replies", file));
  }

  /** Starts `coppice serve`, and gives a connection to it: `call`, `subscribe`, `pid`, and `stop`. */
  serve(sandbox) {
    return this.#serve(sandbox, "coppice", ["serve"]);
  }

  /** The same for the floor: SQLite behind a socket, with no logic. */
  serveBare(sandbox = this.sandbox()) {
    return this.#serve(sandbox, "examples/bare-engine", []);
  }

  async #serve(sandbox, program, args) {
    const child = sandbox.spawn(this.program(program), args, { stdio: "ignore" });
    const engine = await until(`${program} to listen`, () => connectToEngine(sandbox.home), { interval: 1 });
    async function stop() {
      await engine.call("engine.shutdown");
      engine.close();
      await exited(child);
    }
    return { ...engine, stop };
  }

  /**
   * Adds a row to the table: `{ name, value, unit = "ms", floor: { name, value }, target? }`.
   * Less is better. A target is an upper limit, either `{ ratio }` to the floor or a `{ value }`.
   */
  report(row) {
    this.#rows.push({ unit: "ms", ...row });
  }

  async close() {
    for (const sandbox of this.#sandboxes) await sandbox.close();
  }
}
