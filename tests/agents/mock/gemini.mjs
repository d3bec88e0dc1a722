// Google's Gemini API, for Gemini CLI.
import { entry, TOKENS } from "./script.mjs";

export const path = ":streamGenerateContent";

export function read({ systemInstruction = { parts: [] }, contents, tools = [] }) {
  const entries = [systemInstruction, ...contents].flatMap(({ role, parts }) =>
    parts.map((part) =>
      part.functionResponse
        ? { from: "tool", text: JSON.stringify(part.functionResponse.response) }
        : entry(role, part),
    ),
  );
  return { entries, tools: tools.flatMap((group) => group.functionDeclarations ?? []).map(({ name }) => name) };
}

const chunk = (part, finishReason) => ({ candidates: [{ content: { role: "model", parts: [part] }, finishReason }] });

export async function* write(parts) {
  for await (const { kind, words, name, input } of parts) {
    if (kind === "call") yield chunk({ functionCall: { name, args: input } });
    else yield* words.map((text) => chunk({ text, thought: kind === "thinking" }));
  }
  const usageMetadata = { promptTokenCount: TOKENS.input, candidatesTokenCount: TOKENS.output };
  yield { ...chunk({ text: "" }, "STOP"), usageMetadata };
}
