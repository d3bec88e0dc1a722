import type { MenuItem } from "../components/Menu";

export const wordsOf = (query: string) => query.toLowerCase().split(/\s+/).filter(Boolean);

/** Those that have every typed word, with the ones that start as typed first. */
export function matching<T extends MenuItem>(items: T[], query: string): T[] {
  const words = wordsOf(query);
  const found = items.filter(({ label, detail = "" }) =>
    words.every((word) => `${label} ${detail}`.toLowerCase().includes(word)),
  );
  const starts = ({ label }: T) => label.toLowerCase().startsWith(words.join(" "));
  return [...found.filter(starts), ...found.filter((item) => !starts(item))];
}
