import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from "lucide-preact";
import { Fragment, type ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Item, ItemText } from "../api/generated";
import { Button, IconButton } from "../components/Button";
import { Output } from "../components/Output";
import { bytes } from "../format/format";
import { reportFailure } from "../toasts/toasts";
import styles from "./Items.module.css";

/** What `chat.itemText` gives at a time. */
const PAGE_BYTES = 256 * 1024;

type Show = (text: string, atEnd: boolean) => ComponentChildren;

export const asOutput: Show = (text, atEnd) => <Output text={text} label="Output" tail={atEnd} />;

/** An item's text. Of one that is cut short it holds a page at a time, so that its size never slows the window. */
export function LongText({ item, show }: { item: Item; show: Show }) {
  const [page, setPage] = useState<ItemText & { offset: number }>();
  const size = item.textBytes;
  if (size === undefined) return <>{show(item.text ?? "", false)}</>;

  const turnTo = (wanted: number) => () => {
    const offset = Math.max(0, wanted);
    call("chat.itemText", { itemId: item.id, offset }).then(
      (loaded) => setPage({ ...loaded, offset }),
      reportFailure("Could not load the text"),
    );
  };
  const toEnd = turnTo(size - PAGE_BYTES + 4);
  const whole = page?.offset === 0 && page.next === undefined;
  return (
    <div>
      <Fragment key={page?.offset}>
        {show(page?.text ?? item.text ?? "", Boolean(page?.offset) && !page?.next)}
      </Fragment>
      {!page && (
        <div class={styles.pager}>
          <span>The start of {bytes(size)}</span>
          <Button small onClick={turnTo(0)}>
            {size > PAGE_BYTES ? "Show more" : "Show all"}
          </Button>
          {size > PAGE_BYTES && (
            <Button small onClick={toEnd}>
              Show the end
            </Button>
          )}
        </div>
      )}
      {page && !whole && (
        <div class={styles.pager}>
          <span>
            Part {page.next ? Math.round(page.offset / PAGE_BYTES) + 1 : Math.ceil(size / PAGE_BYTES)} of{" "}
            {Math.ceil(size / PAGE_BYTES)} · {bytes(size)}
          </span>
          <IconButton small icon={ChevronFirst} label="First part" disabled={!page.offset} onClick={turnTo(0)} />
          <IconButton
            small
            icon={ChevronLeft}
            label="Previous part"
            disabled={!page.offset}
            onClick={turnTo(page.offset - PAGE_BYTES)}
          />
          <IconButton
            small
            icon={ChevronRight}
            label="Next part"
            disabled={!page.next}
            onClick={turnTo(page.next ?? 0)}
          />
          <IconButton small icon={ChevronLast} label="Last part" disabled={!page.next} onClick={toEnd} />
        </div>
      )}
    </div>
  );
}
