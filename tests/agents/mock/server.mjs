// The HTTP side of the mock model.
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import * as anthropic from "./anthropic.mjs";
import * as chat from "./chat.mjs";
import * as gemini from "./gemini.mjs";
import * as responses from "./responses.mjs";
import { perform, Refusal } from "./script.mjs";

const APIS = [anthropic, responses, chat, gemini];

async function answer(request, response, log) {
  const { pathname } = new URL(request.url, "http://mock");
  const api = APIS.find(({ path }) => pathname.endsWith(path));
  if (!api) throw new Refusal(404);
  const body = await json(request);
  appendFileSync(log, `${JSON.stringify(body)}\n`);
  const parts = perform({ model: body.model, ...api.read(body) });
  // Claude checks a model, and repeats a failed request, without streaming.
  if (api === anthropic && !body.stream) return sendJson(response, 200, anthropic.message(body.model));
  response.writeHead(200, { "content-type": "text/event-stream" });
  for await (const event of api.write(parts, body.model)) {
    const name = event.type ? `event: ${event.type}\n` : "";
    response.write(`${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}

function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(body));
}

/** Gives the server's address. Each request is appended to the file `log`. */
export async function serve(log) {
  const server = createServer((request, response) => {
    answer(request, response, log).catch((error) => {
      if (response.headersSent) return response.destroy();
      const { status = 400, message, details, headers } = error;
      sendJson(response, status, { type: "error", error: { code: String(status), message, ...details } }, headers);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}
