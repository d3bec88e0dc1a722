// JSON-RPC on standard input and output.
import { once } from "node:events";
import { createInterface } from "node:readline";

export class RpcError extends Error {
  /**
   * @param {string} message
   * @param {number} [code]
   */
  constructor(message, code = -32603) {
    super(message);
    this.code = code;
  }
}

/** @type {Map<number, (result: any) => void>} */
const waiting = new Map();
let nextId = 0;

/** @param {object} message */
export async function send(message) {
  if (!process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)) await once(process.stdout, "drain");
}

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<any>}
 */
export function request(method, params) {
  return new Promise((answered) => {
    waiting.set(nextId, answered);
    void send({ id: nextId++, method, params });
  });
}

/**
 * Resolves when the input ends.
 * @param {Record<string, (params: any) => unknown>} methods
 */
export async function serve(methods) {
  /** @param {{ id?: number, method: string, params: unknown }} call */
  async function answer({ id, method, params }) {
    try {
      const handler = methods[method];
      if (!handler) throw new RpcError(`Method not found: ${method}`, -32601);
      const result = (await handler(params)) ?? {};
      if (id !== undefined) await send({ id, result });
    } catch (thrown) {
      const { code, message } = thrown instanceof RpcError ? thrown : new RpcError(String(thrown));
      if (id !== undefined) await send({ id, error: { code, message } });
    }
  }
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    if (message.method) void answer(message);
    else waiting.get(message.id)?.(message.result);
  }
}
