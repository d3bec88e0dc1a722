// The loaded stretch of a transcript, which always runs to its end, and how events change it.
import type { Sequenced } from "../api/events";
import type { History, Item } from "../api/generated";

export interface Stretch extends History {
  /** The page loaded last, which may include events that have yet to arrive. */
  older?: { before: number; seq: number };
}

/** Events that the items already include are skipped, so those heard while they loaded can all be applied. */
export function applyEvents(stretch: Stretch, events: readonly Sequenced[]): Stretch {
  const { older } = stretch;
  const isNews = (seq: number, id: number) => seq > (older && id < older.before ? older.seq : stretch.seq);
  let items: Item[] | undefined;
  for (const { event, data, seq } of events) {
    if (event === "item.changed" && isNews(seq, data.item.id)) {
      items ??= [...stretch.items];
      const at = items.findLastIndex(({ id }) => id <= data.item.id);
      if (items[at]?.id === data.item.id) items[at] = data.item;
      else if (at >= 0 || !stretch.more) items.splice(at + 1, 0, data.item);
    } else if (event === "item.appended" && isNews(seq, data.itemId)) {
      items ??= [...stretch.items];
      const at = items.findLastIndex(({ id }) => id === data.itemId);
      const item = items[at];
      if (item)
        items[at] = { ...item, text: (item.text ?? "") + data.text, textBytes: data.textBytes ?? item.textBytes };
    }
  }
  return items ? { ...stretch, items } : stretch;
}

/** Puts an older page in front. `meanwhile` holds the events heard since that page was asked for. */
export function withOlder(stretch: Stretch, page: History, meanwhile: readonly Sequenced[]): Stretch {
  const before = stretch.items[0]?.id ?? Infinity;
  const items = applyEvents(page, meanwhile).items.filter(({ id }) => id < before);
  return { ...stretch, items: [...items, ...stretch.items], more: page.more, older: { before, seq: page.seq } };
}

/** Lets go of old items once there are twice as many as `keep`. Scrolling up loads them again. */
export function trimmed(stretch: Stretch, keep: number): Stretch {
  return stretch.items.length > 2 * keep ? { ...stretch, items: stretch.items.slice(-keep), more: true } : stretch;
}
