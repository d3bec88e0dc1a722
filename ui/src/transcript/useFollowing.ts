import type { Signal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const AT_END_PX = 4;

/** Keeps `scroller` at its end after every render until the user scrolls up. It returns the scroller's handlers. */
export function useFollowing(scroller: RefObject<HTMLElement | null>, following: Signal<boolean>) {
  const lastTop = useRef(0);

  function follow() {
    const element = scroller.current!;
    if (element.scrollHeight <= element.clientHeight) following.value = true;
    if (!following.peek()) return;
    element.scrollTop = element.scrollHeight;
    lastTop.current = element.scrollTop;
  }
  useLayoutEffect(follow);
  // An approval or a longer draft takes room from below.
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(follow);
    resizes.observe(scroller.current!);
    return () => resizes.disconnect();
  }, []);

  return {
    onScroll() {
      const { scrollTop, scrollHeight, clientHeight } = scroller.current!;
      const fromEnd = scrollHeight - scrollTop - clientHeight;
      if (scrollTop < lastTop.current) following.value = fromEnd < 1;
      else if (scrollTop > lastTop.current && fromEnd <= AT_END_PX) following.value = true;
      lastTop.current = scrollTop;
    },
    // The scroll event comes a frame later, by when a fast stream would have pulled the view back.
    onWheel({ deltaY }: WheelEvent) {
      if (deltaY < 0 && scroller.current!.scrollTop > 0) following.value = false;
    },
  };
}
