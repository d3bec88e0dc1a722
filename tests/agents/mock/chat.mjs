// OpenAI's Chat Completions API, for opencode.
import { entry, partsOf, textOf, TOKENS } from "./script.mjs";

export const path = "/chat/completions";

export function read({ messages, tools = [] }) {
  const entries = messages.flatMap(({ role, content }) =>
    role === "tool" ? { from: "tool", text: textOf(content) } : partsOf(content).map((part) => entry(role, part)),
  );
  return { entries, tools: tools.map((tool) => tool.function.name) };
}

const chunk = (delta, finish_reason) => ({ choices: [{ index: 0, delta, finish_reason }] });

export async function* write(parts) {
  let finish = "stop";
  for await (const { id, kind, words, name, input } of parts) {
    if (kind === "call") {
      finish = "tool_calls";
      yield chunk({ tool_calls: [{ index: 0, id, function: { name, arguments: JSON.stringify(input) } }] });
    } else {
      yield* words.map((word) => chunk(kind === "text" ? { content: word } : { reasoning_content: word }));
    }
  }
  yield { ...chunk({}, finish), usage: { prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output } };
  yield "[DONE]";
}
