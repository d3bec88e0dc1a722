// Anthropic's Messages API, for Claude Code.
import { randomUUID } from "node:crypto";
import { entry, partsOf, textOf, TOKENS } from "./script.mjs";

export const path = "/messages";

export function read({ system, messages, tools = [] }) {
  const entries = [{ role: "system", content: system }, ...messages].flatMap(({ role, content }) =>
    partsOf(content).map((part) =>
      part.type === "tool_result" ? { from: "tool", text: textOf(part.content) } : entry(role, part),
    ),
  );
  return { entries, tools: tools.map(({ name }) => name) };
}

export const message = (model, content = [{ type: "text", text: "ok" }]) => ({
  id: `msg_${randomUUID()}`,
  type: "message",
  role: "assistant",
  model,
  content,
  usage: { input_tokens: TOKENS.input, output_tokens: 0 },
});

function block({ id, kind, words, name, input }) {
  if (kind === "call") {
    const delta = { type: "input_json_delta", partial_json: JSON.stringify(input) };
    return [{ type: "tool_use", id: `toolu_${id}`, name, input: {} }, delta];
  }
  const signature = kind === "thinking" ? [{ type: "signature_delta", signature: id }] : [];
  return [{ type: kind, [kind]: "" }, ...words.map((word) => ({ type: `${kind}_delta`, [kind]: word })), ...signature];
}

export async function* write(parts, model) {
  yield { type: "message_start", message: message(model, []) };
  let [index, stop_reason] = [0, "end_turn"];
  for await (const part of parts) {
    const [content_block, ...deltas] = block(part);
    yield { type: "content_block_start", index, content_block };
    yield* deltas.map((delta) => ({ type: "content_block_delta", index, delta }));
    yield { type: "content_block_stop", index: index++ };
    if (part.kind === "call") stop_reason = "tool_use";
  }
  yield { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: TOKENS.output } };
  yield { type: "message_stop" };
}
