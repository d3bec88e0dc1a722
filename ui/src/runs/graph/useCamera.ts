// Pan and zoom. Panning is the browser's own scrolling, so the wheel, the touchpad and the scrollbars all work.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useViewport, type Box } from "../useViewport";
import { NODE, topOf, type Layout, type Node } from "./layout";

const SCALE = { least: 0.05, legible: 0.7, most: 1.5 };
const SCROLLBAR = 12;
const DRAG_FROM = 4;
const REVEAL_MARGIN = 24;

type Point = Pick<MouseEvent, "clientX" | "clientY">;

/** It keeps a newly selected task in view. */
export function useCamera(layout: Layout, selected?: Node) {
  const scroller = useRef<HTMLDivElement>(null);
  const sheet = useRef<HTMLDivElement>(null);
  const [scale, setScale] = useState(1);
  const [viewport, measure] = useViewport(scroller);
  const anchor = useRef<Point & { x: number; y: number }>(null);
  const steered = useRef(false);
  const dragged = useRef(false);

  function toLayout({ clientX, clientY }: Point) {
    const { left, top } = sheet.current!.getBoundingClientRect();
    return { x: (clientX - left) / scale, y: (clientY - top) / scale };
  }

  function middle(): Point {
    const { left, top, width, height } = scroller.current!.getBoundingClientRect();
    return { clientX: left + width / 2, clientY: top + height / 2 };
  }

  /** What is under `at` stays there. */
  function zoom(factor: number, at = middle()) {
    steered.current = true;
    anchor.current = { clientX: at.clientX, clientY: at.clientY, ...toLayout(at) };
    setScale((before) => Math.min(SCALE.most, Math.max(SCALE.least, before * factor)));
  }

  function fitting() {
    const { offsetWidth, offsetHeight } = scroller.current!;
    return Math.min(1, (offsetWidth - 1) / layout.width, (offsetHeight - 1) / layout.height);
  }

  function centre({ x, row }: Node) {
    const element = scroller.current!;
    element.scrollTo(x * scale - element.clientWidth / 2, topOf(row) * scale - element.clientHeight / 2);
  }

  function reveal({ x, row }: Node) {
    const element = scroller.current!;
    const into = (at: number, start: number, size: number, room: number) =>
      Math.min(start * scale - REVEAL_MARGIN, Math.max(at, (start + size) * scale + REVEAL_MARGIN - room));
    element.scrollTo(
      into(element.scrollLeft, x - NODE.width / 2, NODE.width, element.clientWidth),
      into(element.scrollTop, topOf(row), NODE.height, element.clientHeight),
    );
    measure();
  }

  // Until the user zooms, a graph that nearly fits is shrunk to fit.
  useLayoutEffect(() => {
    const across = Math.min(1, (scroller.current!.offsetWidth - SCROLLBAR) / layout.width);
    if (!steered.current) setScale([fitting(), across].find((fits) => fits >= SCALE.legible) ?? 1);
  }, [layout, viewport.right - viewport.left]);

  useLayoutEffect(() => {
    const held = anchor.current;
    const now = held && toLayout(held);
    if (now) scroller.current!.scrollBy((held.x - now.x) * scale, (held.y - now.y) * scale);
    else centre(selected ?? layout.rows[0]![layout.rows[0]!.length >> 1]!);
    anchor.current = null;
    measure();
  }, [scale]);

  useLayoutEffect(() => selected && reveal(selected), [selected?.id]);

  function onPointerDown(down: PointerEvent) {
    dragged.current = false;
    const element = scroller.current!;
    if (
      down.button !== 0 ||
      (down.target === element && (down.offsetX >= element.clientWidth || down.offsetY >= element.clientHeight))
    )
      return;
    const { scrollLeft, scrollTop } = element;
    const drag = new AbortController();
    function onMove(move: PointerEvent) {
      const [right, lower] = [move.clientX - down.clientX, move.clientY - down.clientY];
      dragged.current ||= Math.hypot(right, lower) > DRAG_FROM;
      if (dragged.current) element.scrollTo(scrollLeft - right, scrollTop - lower);
    }
    addEventListener("pointermove", onMove, drag);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => drag.abort(), drag);
  }

  function onWheel(event: WheelEvent) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event);
  }

  const view = useMemo((): Box => {
    const { left, top, right, bottom } = viewport;
    return {
      left: Math.max(0, left / scale),
      top: Math.max(0, top / scale),
      right: right / scale,
      bottom: bottom / scale,
    };
  }, [viewport, scale]);

  return {
    scale,
    /** In the layout's units. */
    view,
    sheet,
    toLayout,
    zoom,
    fit: () => zoom(fitting() / scale),
    scrollerProps: {
      ref: scroller,
      onPointerDown,
      onWheel,
      // The end of a drag is no click.
      onClickCapture: (event: MouseEvent) => dragged.current && event.stopPropagation(),
    },
  };
}
