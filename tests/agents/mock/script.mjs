// What the mock model does: it plays the `@@` lines of the latest message that has any.
//
// A conversation is {model, tools: [name], entries: [{from, text}]}, where `from` is "user", "model", "tool" or
// "image". A reply is a series of parts: {id, kind: "text" | "thinking", words} or {id, kind: "call", name, input}.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { STATUS_CODES } from "node:http";
import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";

export const TOKENS = { input: 100, output: 10 };

export class Refusal extends Error {
  constructor(status, details, headers) {
    super(STATUS_CODES[status]);
    Object.assign(this, { status, details, headers });
  }
}

const newId = () => randomUUID().replaceAll("-", "");
const spoken = (kind, text) => ({ id: newId(), kind, words: text.split(/(?= )/) });
const say = (text) => spoken("text", text);
const splitWord = (text) => /^(\S*) ?(.*)$/s.exec(text).slice(1);

/** Calls the first of `choices` that the agent offers. */
function call({ tools }, choices) {
  const name = Object.keys(choices).find((choice) => tools.includes(choice));
  return name ? { id: newId(), kind: "call", name, input: choices[name] } : say(`offered only: ${tools.join(" ")}`);
}

/** These end the reply. The script goes on in the request that brings the tool's result. */
const CALLS = {
  run: (command) => ({
    Bash: { command },
    exec_command: { cmd: command },
    bash: { command },
    run_shell_command: { command },
  }),
  escalate: (command) => ({
    ...CALLS.run(command),
    exec_command: { cmd: command, sandbox_permissions: "require_escalated", justification: "It needs more room" },
  }),
  write(rest) {
    const [path, line] = splitWord(rest);
    const content = `${line}\n`;
    const patch = `*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch`;
    return {
      Write: { file_path: path, content },
      exec_command: { cmd: `apply_patch <<'END'\n${patch}\nEND` },
      write: { filePath: path, content },
      write_file: { file_path: path, content },
    };
  },
  mcp(rest) {
    const [server, call] = splitWord(rest);
    const [tool, input] = splitWord(call);
    const names = [`mcp__${server}__${tool}`, `mcp__${server}.${tool}`, `${server}_${tool}`, `mcp_${server}_${tool}`];
    return Object.fromEntries(names.map((name) => [name, JSON.parse(input)]));
  },
  tool(rest) {
    const [name, input] = splitWord(rest);
    return { [name]: JSON.parse(input) };
  },
};

const WORDS = {
  say: (text) => say(text.replaceAll("\\n", "\n")),
  think: (text) => spoken("thinking", text),
  model: (_, { model }) => say(model),
  images: (_, { entries }) => say(`${entries.filter(({ from }) => from === "image").length} seen`),
  result: (_, { entries }) => say(entries.findLast(({ from }) => from === "tool").text),
  find(wanted, { entries }) {
    const seen = entries.some(({ text }) => text.replaceAll(/@@find .*/g, "").includes(wanted));
    return say(seen ? "found" : "missing");
  },
  async await(file) {
    while (!existsSync(resolve(process.env.HOME, file))) await setTimeout(20);
  },
};

function refusal([verb, rest]) {
  const [argument, gate] = splitWord(rest);
  if (gate && existsSync(resolve(process.env.HOME, gate))) return null;
  if (verb === "fail") return new Refusal(Number(argument));
  if (verb !== "limit") return null;
  const headers = {
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": argument,
    "anthropic-ratelimit-unified-status": "rejected",
    "x-codex-primary-reset-at": argument,
    "x-codex-primary-used-percent": "100",
  };
  return new Refusal(429, { type: "usage_limit_reached", resets_at: Number(argument) }, headers);
}

const withRun = (text) => text.replaceAll("@RUN", /run_[0-9a-f]+/.exec(text)?.[0] ?? "");
const stepsIn = (text) => Array.from(withRun(text).matchAll(/^@@(\w+) ?(.*)$/gm), (match) => match.slice(1));

function stepsLeft({ entries }) {
  const start = entries.findLastIndex(({ from, text }) => from === "user" && stepsIn(text).length > 0);
  const unscripted = resolve(process.env.HOME, "unscripted");
  const steps = stepsIn(entries[start]?.text ?? (existsSync(unscripted) ? readFileSync(unscripted, "utf8") : ""));
  const later = entries.slice(start + 1);
  const skipPast = (wanted) => steps.splice(0, steps.findIndex(([verb]) => wanted(verb)) + 1 || steps.length);
  const answered = later.some(({ from }) => from === "model") && later.some(({ from }) => from === "user");
  if (answered && steps.some(([verb]) => verb === "stop")) skipPast((verb) => verb === "stop");
  for (const { from } of later) if (from === "tool") skipPast((verb) => verb in CALLS);
  return steps;
}

async function* play(steps, conversation) {
  for (const [verb, rest] of steps) {
    if (verb === "stop") return;
    if (verb in CALLS) return yield call(conversation, CALLS[verb](rest));
    const part = await WORDS[verb]?.(rest, conversation);
    if (part) yield part;
  }
  if (steps.length === 0) yield say("ok");
}

/** Gives the parts of the reply, or throws a Refusal. A request with no tools is for a title or a summary. */
export function perform(conversation) {
  const steps = conversation.tools.length > 0 ? stepsLeft(conversation) : [];
  const refused = steps.length > 0 && refusal(steps[0]);
  if (refused) throw refused;
  return play(steps, conversation);
}

/** Every API allows a string in place of a list of parts. */
export const partsOf = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));

export const textOf = (content) =>
  partsOf(content)
    .map(({ text }) => text ?? "")
    .join("\n");

export function entry(role, part) {
  const from = /image/.test(part.type) || part.inlineData ? "image" : /assistant|model/.test(role) ? "model" : "user";
  return { from, text: part.text ?? "" };
}
