import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

const STEP = 128;

/** What a scrolling element shows and a margin around it. It changes in steps, so most scrolling draws nothing. */
export function useViewport(scroller: RefObject<HTMLElement | null>): [Box, () => void] {
  const [box, setBox] = useState<Box>({ left: 0, top: 0, right: 0, bottom: 0 });

  function measure() {
    if (!scroller.current) return;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = scroller.current;
    const [left, top] = [scrollLeft, scrollTop].map((at) => (Math.floor(at / STEP) - 1) * STEP) as [number, number];
    const now = { left, top, right: left + clientWidth + 3 * STEP, bottom: top + clientHeight + 3 * STEP };
    setBox((before) => (JSON.stringify(before) === JSON.stringify(now) ? before : now));
  }

  useLayoutEffect(() => {
    const element = scroller.current!;
    const sizes = new ResizeObserver(measure);
    sizes.observe(element);
    element.addEventListener("scroll", measure);
    return () => sizes.disconnect();
  }, []);
  return [box, measure];
}
