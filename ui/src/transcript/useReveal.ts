import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { History } from "../api/generated";
import type { Chat } from "../chat/chats";
import { wordsOf } from "../palette/matching";
import type { Row } from "./rows";

const LARGEST_PAGE = 1000;
const MOST_MARKS = 200;

function rangesOf(row: Element, words: string[]): Range[] {
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "giu");
  for (let node; (node = walker.nextNode()) && ranges.length < MOST_MARKS;) {
    for (const { index, 0: text } of node.textContent!.matchAll(pattern)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + text.length);
      ranges.push(range);
    }
  }
  return ranges.slice(0, MOST_MARKS);
}

/** Loads back to the item that a search has found, opens it, scrolls to it and marks the words. It gives that row's key. */
export function useReveal(
  chat: Chat,
  history: History,
  rows: Row[],
  scroller: RefObject<HTMLElement | null>,
  scrollTo: (index: number) => void,
) {
  const target = chat.target.value;
  const key = target && String(target.itemId);
  const index = rows.findIndex((row) => row.key === key);
  const centred = useRef<object>(undefined);

  useEffect(() => {
    if (!target || target.shown || chat.problem.value) return;
    if (history.more && (history.items[0]?.id ?? Infinity) > target.itemId) return void chat.loadOlder(LARGEST_PAGE);
    const group = rows.find((row) => row.type === "group" && row.items.some(({ id }) => id === target.itemId));
    const folds = group ? [key!, group.key] : [key!];
    if (folds.some((fold) => !chat.opened.value.has(fold)))
      return void (chat.opened.value = new Set([...chat.opened.value, ...folds]));
    target.shown = true;
    chat.following.value = false;
    if (index >= 0) scrollTo(index);
  }, [target, rows, chat.loads.value]);

  useLayoutEffect(() => {
    const row = target && scroller.current?.querySelector("[data-found]");
    if (!row) return;
    const ranges = rangesOf(row, wordsOf(target.query));
    CSS.highlights?.set("found", new Highlight(...ranges));
    // A row may be taller than the view.
    if (target.shown && centred.current !== target) {
      centred.current = target;
      ranges[0]?.startContainer.parentElement?.scrollIntoView({ block: "nearest" });
    }
    return () => void CSS.highlights?.delete("found");
  });
  return key;
}
