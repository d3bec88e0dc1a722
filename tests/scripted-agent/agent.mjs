// An ACP agent that follows the `@@` lines of its prompt. See README.md.
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Conversation } from "./conversation.mjs";
import { playDemo } from "./demo.mjs";
import { directives, state } from "./directives.mjs";
import { RpcError, serve } from "./rpc.mjs";
import { gate, home, isOn, nextReply, setting } from "./settings.mjs";
import { Turn } from "./turn.mjs";

const MODELS = [
  { modelId: "small", name: "Small" },
  { modelId: "large", name: "Large" },
];
const MODES = [
  { id: "default", name: "Default" },
  { id: "plan", name: "Plan" },
];
const COMMANDS = [
  { name: "review", description: "Review the changes" },
  { name: "compact", description: "Shorten the conversation" },
];

let conversation = new Conversation();
/** @type {Set<Turn>} */
const turns = new Set();
/** @type {Promise<unknown>} */
let lastTurn = Promise.resolve();

/**
 * @param {Conversation | undefined} opened
 * @param {import("./mcp.mjs").Server[]} mcpServers
 */
async function open(opened, mcpServers) {
  state.mcpServer = mcpServers[0];
  if (isOn("signed-out")) throw new RpcError("Authentication required", -32000);
  if (!opened) throw new RpcError("Session not found", -32002);
  conversation = opened;
  const replay = new Turn(conversation);
  for (const { role, text } of conversation.history) await replay.stream(`${role}_message_chunk`, [text], 0);
  await replay.update("available_commands_update", { availableCommands: COMMANDS });
  return {
    sessionId: conversation.id,
    models: { availableModels: MODELS, currentModelId: conversation.model },
    modes: { availableModes: MODES, currentModeId: conversation.mode },
  };
}

/**
 * @param {Turn} turn
 * @param {string} text
 */
async function follow(turn, text) {
  const script = `${conversation.later.shift() ?? ""}\n${nextReply() ?? text}`;
  conversation.remember("user", text);
  const lines = [...script.matchAll(/^@@(\w+) ?(.*)$/gm)];
  if (lines.length === 0) await (isOn("demo") ? playDemo(turn, text) : turn.say("ok"));
  for (const [, name = "", rest = ""] of lines) {
    if (turn.cancel.signal.aborted) break;
    const directive = directives[name];
    if (!directive) throw new RpcError(`There is no directive @@${name}.`);
    await directive(turn, rest);
  }
  return { stopReason: turn.cancel.signal.aborted ? "cancelled" : "end_turn", usage: turn.usage };
}

if (process.argv.includes("--version")) {
  console.log("1.0.0");
  process.exit();
}
if (home) {
  mkdirSync(home, { recursive: true });
  appendFileSync(join(home, "starts"), `${process.pid}\n`);
}

await serve({
  async initialize() {
    const held = setting("hold-handshake");
    if (held) await gate(held);
    if (isOn("fail-handshake")) throw new RpcError("scripted handshake failure");
    const agentCapabilities = {
      loadSession: true,
      promptCapabilities: { image: true },
      _meta: { steering: isOn("steer") },
    };
    return {
      protocolVersion: 1,
      agentCapabilities,
      agentInfo: { name: "scripted", version: "1.0.0" },
      authMethods: [],
    };
  },
  "session/new": ({ mcpServers }) => open(new Conversation(), mcpServers),
  "session/load": ({ sessionId, mcpServers }) =>
    open(isOn("forget") ? undefined : Conversation.load(sessionId), mcpServers),
  "session/set_model"({ modelId }) {
    if (!MODELS.some((model) => model.modelId === modelId)) throw new RpcError(`Unknown model: ${modelId}`, -32602);
    conversation.model = modelId;
  },
  "session/set_mode"({ modeId }) {
    conversation.mode = modeId;
  },
  /** @param {{ prompt: { type: string, text?: string }[] }} params */
  "session/prompt"({ prompt }) {
    const turn = new Turn(conversation);
    turn.images = prompt.filter(({ type }) => type === "image").length;
    turns.add(turn);
    const start = () => follow(turn, prompt.flatMap(({ text }) => text ?? []).join("\n"));
    lastTurn = lastTurn.then(start, start).finally(() => {
      turns.delete(turn);
      conversation.save();
    });
    return lastTurn;
  },
  "session/cancel": () => turns.forEach((turn) => turn.cancel.abort()),
});
if (!state.stalled) process.exit();
