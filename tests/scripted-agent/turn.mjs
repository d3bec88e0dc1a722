// What the agent can do in answer to one prompt.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { request, send } from "./rpc.mjs";

const OPTIONS = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));

/** @param {string} text */
export const toolText = (text) => [{ type: "content", content: { type: "text", text } }];

export class Turn {
  cancel = new AbortController();
  /** @type {{ inputTokens: number, outputTokens: number } | undefined} */
  usage;
  images = 0;

  /** @param {import("./conversation.mjs").Conversation} conversation */
  constructor(conversation) {
    this.conversation = conversation;
  }

  /**
   * @param {string} sessionUpdate
   * @param {object} fields
   */
  update(sessionUpdate, fields) {
    const params = { sessionId: this.conversation.id, update: { sessionUpdate, ...fields } };
    return send({ method: "session/update", params });
  }

  /**
   * @param {string} kind
   * @param {string[]} chunks
   * @param {number} pause Milliseconds between chunks.
   */
  async stream(kind, chunks, pause) {
    const messageId = randomUUID();
    for (const text of chunks) {
      if (this.cancel.signal.aborted) return;
      await this.update(kind, { messageId, content: { type: "text", text } });
      if (pause) await setTimeout(pause);
    }
  }

  /** @param {unknown} text */
  async say(text, pause = 0) {
    this.conversation.remember("agent", String(text));
    await this.stream("agent_message_chunk", String(text).split(/(?<= )/), pause);
  }

  /** @param {string} text */
  think(text, pause = 0) {
    return this.stream("agent_thought_chunk", text.split(/(?<= )/), pause);
  }

  /** @param {string[]} steps */
  plan(steps) {
    const entries = steps.map((step) => ({
      content: step.replace(/^[+>]/, ""),
      status: { "+": "completed", ">": "in_progress" }[step.charAt(0)] ?? "pending",
      priority: "medium",
    }));
    return this.update("plan", { entries });
  }

  /**
   * Resolves to whether the call was allowed.
   * @param {object} call
   * @param {boolean} ask
   * @param {(report: (fields: object) => Promise<void>) => Promise<object> | object} work Gives the last update.
   */
  async tool(call, ask, work) {
    const toolCall = { toolCallId: randomUUID(), ...call };
    const report = (/** @type {object} */ fields) =>
      this.update("tool_call_update", { toolCallId: toolCall.toolCallId, ...fields });
    await this.update("tool_call", { status: "pending", ...toolCall });
    const params = { sessionId: this.conversation.id, toolCall, options: OPTIONS };
    const allowed = !ask || (await request("session/request_permission", params)).outcome.optionId === "allow_once";
    await report(allowed ? { status: "completed", ...(await work(report)) } : { status: "failed" });
    return allowed;
  }

  /**
   * Resolves to the exit status and output, or to nothing if it was refused.
   * @param {string} command
   * @param {boolean} ask
   */
  async run(command, ask) {
    const result = { exit: 0, output: "" };
    const allowed = await this.tool({ kind: "execute", title: command, rawInput: { command } }, ask, async (report) => {
      const child = spawn("/bin/sh", ["-c", command], { stdio: ["ignore", "pipe", "pipe"], detached: true });
      const stop = () => child.pid && process.kill(-child.pid);
      this.cancel.signal.addEventListener("abort", stop);
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding("utf8").on("data", (text) => {
          result.output += text;
          if (result.output.length < 65536) void report({ status: "in_progress", content: toolText(result.output) });
        });
      }
      [result.exit] = await once(child, "close");
      this.cancel.signal.removeEventListener("abort", stop);
      const status = result.exit === 0 ? "completed" : "failed";
      return { status, content: toolText(result.output), rawOutput: { exitCode: result.exit } };
    });
    return allowed ? result : undefined;
  }

  /**
   * @param {string} name
   * @param {string} newText
   */
  write(name, newText) {
    const path = resolve(name);
    const content = [{ type: "diff", path, oldText: existsSync(path) ? readFileSync(path, "utf8") : null, newText }];
    return this.tool({ kind: "edit", title: name, locations: [{ path }], content }, true, () => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, newText);
      return {};
    });
  }
}
