import { useRef, useState } from "preact/hooks";
import type { SessionKey } from "../api/generated";
import { tabs } from "../state/store";
import { moveTab } from "./actions";

const DRAG_FROM_PX = 6;

/** Props for a tab's button, by which it is dragged to another place. The webview keeps HTML's own drags for files. */
export function useDragging(key: SessionKey) {
  const start = useRef<number>(undefined);
  const [offset, setOffset] = useState<number>();

  function drop({ currentTarget, clientX }: PointerEvent) {
    start.current = undefined;
    if (offset === undefined) return;
    setOffset(undefined);
    const all = [...(currentTarget as HTMLElement).closest("[role=tablist]")!.querySelectorAll("[role=tab]")];
    const next = all.findIndex(
      (tab) => tab !== currentTarget && clientX < tab.getBoundingClientRect().x + tab.clientWidth / 2,
    );
    void moveTab(key, tabs.value[next]);
  }

  const handlers = {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0) return;
      start.current = event.clientX;
      (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    },
    onPointerMove({ clientX }: PointerEvent) {
      const moved = clientX - (start.current ?? clientX);
      if (offset !== undefined || Math.abs(moved) > DRAG_FROM_PX) setOffset(moved);
    },
    onPointerUp: drop,
    onPointerCancel: () => setOffset((start.current = undefined)),
  };
  return { offset, handlers };
}
