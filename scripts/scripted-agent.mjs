// Names the scripted agent in a config.toml, for the demo, the window's tests and the benchmark.
import { join } from "node:path";
import { root } from "./shell.mjs";

export const scriptedAgent = join(root, "tests/scripted-agent/agent.mjs");

/**
 * @param {string} id
 * @param {string[]} flags As in tests/scripted-agent/README.md.
 */
export function scriptedAgentConfig(id, ...flags) {
  // A JSON array of strings is also a TOML one.
  return `[agents.${id}]\nprotocol = "acp"\ncommand = ${JSON.stringify([process.execPath, scriptedAgent, ...flags])}\n`;
}
