const BRIEFING = /^You are [\w-]+, in the Coppice team .*?\n## The objective\n\n/s;

/** What follows the instructions in a member's first message: the objective, and any mail. */
export function afterBriefing(text: string): string | undefined {
  const found = BRIEFING.exec(text);
  return found ? text.slice(found[0].length).trimEnd() : undefined;
}
