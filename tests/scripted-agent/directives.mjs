import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { callTool } from "./mcp.mjs";
import { RpcError } from "./rpc.mjs";
import { gate } from "./settings.mjs";
import { toolText } from "./turn.mjs";

/** @type {{ stalled: boolean, mcpServer?: import("./mcp.mjs").Server }} */
export const state = { stalled: false };

/** @param {string} text */
const withBreaks = (text) => text.replaceAll("\\n", "\n");
/** @param {string} text */
const numbers = (text) => text.split(" ").map(Number);

/** @type {Record<string, (turn: import("./turn.mjs").Turn, rest: string) => unknown>} */
export const directives = {
  say: (turn, text) => turn.say(withBreaks(text)),
  think: (turn, text) => turn.think(withBreaks(text)),
  stream(turn, rest) {
    const [length = 0, pause = 0] = numbers(rest);
    const chunks = Array.from({ length }, (_, index) => `${index + 1} `);
    return turn.stream("agent_message_chunk", chunks, pause);
  },
  output(turn, bytes) {
    const text = Buffer.alloc(Number(bytes), `${"output ".repeat(11)}..\n`).toString();
    return turn.tool({ kind: "execute", title: `print ${bytes} bytes` }, false, () => ({ content: toolText(text) }));
  },
  run: async (turn, command) => (await turn.run(command, true)) ?? turn.say("denied"),
  exec: (turn, command) => turn.run(command, false),
  async write(turn, rest) {
    const [path = "", ...words] = rest.split(" ");
    if (!(await turn.write(path, `${withBreaks(words.join(" "))}\n`))) await turn.say("denied");
  },
  append(_, rest) {
    const [path = "", ...words] = rest.split(" ");
    appendFileSync(path, `${words.join(" ")}\n`);
  },
  tool: async (turn, title) =>
    turn.say((await turn.tool({ kind: "other", title }, true, () => ({}))) ? "allowed" : "denied"),
  async mcp(turn, rest) {
    if (!state.mcpServer) throw new RpcError("No MCP server was given.");
    const [name = "", ...json] = rest.split(" ");
    await turn.say(await callTool(state.mcpServer, name, JSON.parse(json.join(" ") || "{}"), turn.cancel.signal));
  },
  later({ conversation }, text) {
    conversation.later.push(withBreaks(text));
    conversation.save();
  },
  plan: (turn, steps) => turn.plan(steps.split(/, */)),
  usage(turn, rest) {
    const [inputTokens = 0, outputTokens = 0, usd] = numbers(rest);
    turn.usage = { inputTokens, outputTokens };
    turn.conversation.cost += usd ?? 0;
    const cost = usd === undefined ? undefined : { amount: turn.conversation.cost, currency: "USD" };
    return turn.update("usage_update", { used: inputTokens + outputTokens, size: 200000, cost });
  },
  hold: (turn, name) => gate(name, turn.cancel.signal),
  stall() {
    state.stalled = true;
    return new Promise(() => setInterval(() => {}, 2 ** 30));
  },
  async crash(_, status) {
    await new Promise((flushed) => process.stdout.write("", flushed));
    console.error("scripted crash");
    process.exit(Number(status || 3));
  },
  garbage: () => console.log("this is not JSON"),
  unknown: (turn) => turn.update("scripted_mystery", { answer: 42 }),
  reject(_, text) {
    throw new RpcError(text || "scripted rejection");
  },
  async fail(turn, text) {
    await turn.say("working");
    throw new RpcError(text || "scripted failure");
  },
  limit({ conversation }, seconds) {
    if (conversation.wasLimited) return;
    conversation.wasLimited = true;
    throw new RpcError(`Rate limit reached. Try again in ${seconds || 1}s.`);
  },
  daemon(turn) {
    const daemon = spawn("sleep", ["3600"], { detached: true, stdio: "ignore" });
    daemon.unref();
    return turn.say(daemon.pid);
  },
  pid: (turn) => turn.say(process.pid),
  cwd: (turn) => turn.say(process.cwd()),
  env: (turn, name) => turn.say(process.env[name] ?? "unset"),
  model: (turn) => turn.say(turn.conversation.model),
  mode: (turn) => turn.say(turn.conversation.mode),
  images: (turn) => turn.say(turn.images),
  find(turn, wanted) {
    const found = turn.conversation.history.some(({ text }) => text.replace(/@@find .*/g, "").includes(wanted));
    return turn.say(found ? "found" : "missing");
  },
};
