import type { RefObject } from "preact";
import { useCallback, useLayoutEffect } from "preact/hooks";
import type { Chat } from "../chat/chats";
import { useVirtualList } from "../components/useVirtualList";

const USUAL_ROW_HEIGHT = 56;

/** The rows in view, for a list that grows at both ends. The reader's place is kept in `chat` between visits. */
export function useVirtualRows(scroller: RefObject<HTMLElement | null>, keys: readonly string[], chat: Chat) {
  // Before the list's own effects, so that its place is read while it is still mounted.
  useLayoutEffect(
    () => () => void (chat.place = { offset: virtualizer.scrollOffset ?? 0, measurements: virtualizer.takeSnapshot() }),
    [],
  );
  const virtualizer = useVirtualList(scroller, {
    count: keys.length,
    getItemKey: useCallback((index: number): string | number | bigint => keys[index]!, [keys]),
    estimateSize: () => USUAL_ROW_HEIGHT,
    overscan: 4,
    paddingStart: 16,
    paddingEnd: 20,
    // This holds the view still when older rows arrive. Following the end is `useFollowing`'s job.
    anchorTo: "end" as const,
    scrollEndThreshold: -1,
    initialOffset: chat.following.peek()
      ? Math.max(0, keys.length * USUAL_ROW_HEIGHT - innerHeight)
      : chat.place?.offset,
    initialMeasurementsCache: chat.following.peek() ? undefined : chat.place?.measurements,
  });
  // At the end, making up for a row's real height would pass for the user scrolling up.
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = chat.following.value ? () => false : undefined;

  return virtualizer;
}
