// The part of a transcript that was written between two times. The engine pages by item id, so the end is searched for.
import type { History } from "../../api/generated";

export interface Period {
  after: number;
  until?: number;
}

export type ReadPage = (query: { before?: number; limit?: number }) => Promise<History>;

/** An id that parts the items made up to `time` from the later ones, found by halving. */
async function idAfter(time: number, read: ReadPage): Promise<number | undefined> {
  const lastBefore = async (before?: number) => (await read({ before, limit: 1 })).items[0];
  const newest = await lastBefore();
  if (!newest || newest.createdAt <= time) return undefined;
  let [low, high] = [0, newest.id];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    const item = await lastBefore(middle);
    if (item && item.createdAt > time) high = item.id;
    else low = middle;
  }
  return high;
}

/** The period's last page, or the one that ends ahead of the item `before`. */
export async function pageOf({ after, until }: Period, read: ReadPage, before?: number): Promise<History> {
  const page = await read({ before: before ?? (until === undefined ? undefined : await idAfter(until, read)) });
  const items = page.items.filter(({ createdAt }) => createdAt > after);
  return { ...page, items, more: page.more && items.length === page.items.length };
}
