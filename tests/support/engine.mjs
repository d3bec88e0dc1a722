// A client of the engine's local socket.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** Connects to the engine that owns `home`. A refused call rejects with an Error that has `code` and `data`. */
export async function connectToEngine(home) {
  const { pid, socket: path, token } = JSON.parse(readFileSync(join(home, "engine.json"), "utf8"));
  const socket = connect(path);
  await once(socket, "connect");

  const waiting = new Map();
  const listeners = new Set();
  let lastId = 0;
  const lines = createInterface({ input: socket });
  lines.on("line", (line) => {
    const message = JSON.parse(line);
    if (message.event) listeners.forEach((listener) => listener(message));
    else waiting.get(message.id)(message);
  });
  const closed = { error: { code: "engine_unavailable", message: "the connection closed" } };
  // An error is followed by `close`, which answers every call.
  lines.on("error", () => {});
  socket.on("close", () => waiting.forEach((answer) => answer(closed)));

  async function call(method, params = {}) {
    const id = String(++lastId);
    const { ok, result, error } = await new Promise((answer) => {
      if (socket.destroyed) return answer(closed);
      waiting.set(id, answer);
      socket.write(`${JSON.stringify({ id, authToken: token, method, params })}\n`);
    });
    waiting.delete(id);
    if (ok) return result;
    throw Object.assign(new Error(`${method}: ${error.message}`), { code: error.code, data: error.data });
  }

  return {
    pid,
    call,
    close: () => socket.destroy(),
    /** Calls `listener` with each event from now on. */
    async subscribe(listener) {
      listeners.add(listener);
      await call("events.subscribe");
    },
  };
}
