// OpenAI's Responses API, for Codex.
import { randomUUID } from "node:crypto";
import { entry, partsOf, textOf, TOKENS } from "./script.mjs";

export const path = "/responses";

/** A tool in a namespace is `NAMESPACE.TOOL`. */
const names = (tools) =>
  (tools ?? []).flatMap(({ name, tools }) => tools?.map((tool) => `${name}.${tool.name}`) ?? name);

export function read(body) {
  const entries = body.input.flatMap(({ role, content, output }) =>
    output === undefined ? partsOf(content).map((part) => entry(role, part)) : { from: "tool", text: textOf(output) },
  );
  // For some models the tools come as an item of the input.
  return { entries, tools: [body, ...body.input].flatMap(({ tools }) => names(tools)) };
}

/** The item as it starts, what it gains by its end, and the event that carries each word. */
function stages({ id, kind, words, name, input }) {
  const [tool, namespace] = name?.split(".").reverse() ?? [];
  const text = words?.join("");
  return {
    call: [{ type: "function_call", call_id: id, name: tool, namespace, arguments: JSON.stringify(input) }],
    text: [
      { type: "message", role: "assistant", content: [] },
      { content: [{ type: "output_text", text }] },
      { type: "response.output_text.delta" },
    ],
    thinking: [
      { type: "reasoning", summary: [] },
      { summary: [{ type: "summary_text", text }] },
      { type: "response.reasoning_summary_text.delta", summary_index: 0 },
    ],
  }[kind];
}

export async function* write(parts) {
  const id = `resp_${randomUUID()}`;
  yield { type: "response.created", response: { id } };
  for await (const part of parts) {
    const [start, end, word] = stages(part);
    const item = { id: `item_${part.id}`, ...start };
    yield { type: "response.output_item.added", item };
    for (const delta of part.words ?? []) yield { ...word, item_id: item.id, delta };
    yield { type: "response.output_item.done", item: { ...item, ...end } };
  }
  const usage = {
    input_tokens: TOKENS.input,
    output_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.output,
  };
  yield { type: "response.completed", response: { id, usage } };
}
