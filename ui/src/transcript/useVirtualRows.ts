import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useCallback, useLayoutEffect, useReducer, useState } from "preact/hooks";
import type { Chat } from "../chat/chats";

const USUAL_ROW_HEIGHT = 56;

/** The rows in view, for a list that grows at both ends. The reader's place is kept in `chat` between visits. */
export function useVirtualRows(scroller: RefObject<HTMLElement | null>, keys: readonly string[], chat: Chat) {
  const [, redraw] = useReducer((draws: number) => draws + 1, 0);
  const options = {
    count: keys.length,
    getItemKey: useCallback((index: number): string | number | bigint => keys[index]!, [keys]),
    getScrollElement: () => scroller.current,
    estimateSize: () => USUAL_ROW_HEIGHT,
    overscan: 4,
    paddingStart: 16,
    paddingEnd: 20,
    // This holds the view still when older rows arrive. Following the end is `useFollowing`'s job.
    anchorTo: "end" as const,
    scrollEndThreshold: -1,
    initialRect: { width: innerWidth, height: innerHeight },
    initialOffset: chat.following.peek()
      ? Math.max(0, keys.length * USUAL_ROW_HEIGHT - innerHeight)
      : chat.place?.offset,
    initialMeasurementsCache: chat.following.peek() ? undefined : chat.place?.measurements,
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    onChange: () => redraw(undefined),
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLElement, HTMLElement>(options));
  virtualizer.setOptions(options);
  // At the end, making up for a row's real height would pass for the user scrolling up.
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = chat.following.value ? () => false : undefined;

  useLayoutEffect(() => {
    const unmount = virtualizer._didMount();
    return () => {
      chat.place = { offset: virtualizer.scrollOffset ?? 0, measurements: virtualizer.takeSnapshot() };
      unmount();
    };
  }, []);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}
