import type { SlashCommand } from "../api/generated";

/** The commands that `text` could become, those that start with it first. Only a lone first word is completed. */
export function completions(text: string, commands: readonly SlashCommand[]): SlashCommand[] {
  const typed = /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  if (typed === undefined) return [];
  const rank = ({ name }: SlashCommand) =>
    name.toLowerCase() === typed ? 0 : name.toLowerCase().startsWith(typed) ? 1 : 2;
  return commands.filter(({ name }) => name.toLowerCase().includes(typed)).sort((a, b) => rank(a) - rank(b));
}
