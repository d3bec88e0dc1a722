const MARKER = /^\[Loop: iteration (\d+ of \d+)\]$/m;

/** Splits a loop's message into the user's prompt, if it has that, and what the loop says after it. */
export function readLoopMessage(text: string) {
  const found = MARKER.exec(text);
  if (!found) return undefined;
  const rest = text.slice(found.index + found[0].length).trimStart();
  return { prompt: text.slice(0, found.index).trimEnd(), count: found[1]!, gist: rest.split("\n", 1)[0]! };
}
