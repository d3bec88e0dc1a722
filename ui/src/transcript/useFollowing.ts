import type { Signal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const AT_END_PX = 4;

const fromEnd = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement) => scrollHeight - scrollTop - clientHeight;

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
  // A scroll's event comes a frame later, and this render must not pull the view back before it does.
  const before = scroller.current;
  const scrolledUp = following.peek() && before && before.scrollTop < lastTop.current && fromEnd(before) >= 1;
  useLayoutEffect(() => {
    if (scrolledUp) following.value = false;
    follow();
  });
  // An approval or a longer draft takes room from below.
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(follow);
    resizes.observe(scroller.current!);
    return () => resizes.disconnect();
  }, []);

  return {
    onScroll() {
      const { scrollTop } = scroller.current!;
      const left = fromEnd(scroller.current!);
      if (scrollTop < lastTop.current) following.value = left < 1;
      else if (scrollTop > lastTop.current && left <= AT_END_PX) following.value = true;
      lastTop.current = scrollTop;
    },
    // A smooth scroll has not moved yet.
    onWheel({ deltaY }: WheelEvent) {
      if (deltaY < 0 && scroller.current!.scrollTop > 0) following.value = false;
    },
  };
}
