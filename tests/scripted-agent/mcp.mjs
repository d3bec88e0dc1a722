// A client of the MCP server that the conversation was opened with.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/** @typedef {{ command: string, args: string[], env: { name: string, value: string }[] }} Server */

/**
 * Starts the server with only the variables that came with it, and gives the text of one call's result or error.
 * @param {Server} server
 * @param {string} name
 * @param {unknown} args
 * @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
export async function callTool(server, name, args, signal) {
  const env = Object.fromEntries(server.env.map((variable) => [variable.name, variable.value]));
  const child = spawn(server.command, server.args, { env, signal, stdio: ["pipe", "pipe", "inherit"] });
  // A server that fails is reported below, when its output ends.
  for (const source of [child, child.stdin]) source.on("error", () => {});
  const send = (/** @type {object} */ message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "scripted", version: "1.0.0" };
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  for await (const line of createInterface({ input: child.stdout })) {
    const { id, result, error } = JSON.parse(line);
    if (error || id === 2) {
      child.stdin.end();
      return error
        ? JSON.stringify(error)
        : result.content.map((/** @type {{ text: string }} */ { text }) => text).join("");
    }
    if (id === 1) {
      send({ method: "notifications/initialized" });
      send({ id: 2, method: "tools/call", params: { name, arguments: args } });
    }
  }
  return "the MCP server gave no answer";
}
