import { Check } from "lucide-preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { MenuItem } from "./Menu";
import styles from "./MenuList.module.css";
import { placeBeside } from "./placement";
import { useModal } from "./useModal";

const FILTER_FROM = 10;
const MOST_LISTED = 200;

interface Props {
  label: string;
  items: MenuItem[];
  anchor: HTMLElement;
  onClose(): void;
}

/** A modal dialog, so that the browser keeps it on top, holds the focus in it, and gives the focus back. */
export function MenuList({ label, items, anchor, onClose }: Props) {
  const id = useId();
  const modal = useModal(onClose);
  const activeRow = useRef<HTMLDivElement>(null);
  const [filter, setFilter] = useState("");
  const matches = items.filter((item) => item.label.toLowerCase().includes(filter.toLowerCase()));
  const listed = matches.slice(0, MOST_LISTED);
  const [active, setActive] = useState(
    Math.max(
      0,
      listed.findIndex((item) => item.checked),
    ),
  );

  useLayoutEffect(() => {
    const popup = modal.ref.current!;
    const room = { width: innerWidth, height: innerHeight };
    Object.assign(popup.style, placeBeside(anchor.getBoundingClientRect(), popup.getBoundingClientRect(), room));
  }, [anchor]);
  useLayoutEffect(() => activeRow.current?.scrollIntoView({ block: "nearest" }), [active]);

  function choose(item?: MenuItem) {
    if (!item || item.disabled) return;
    modal.ref.current?.close();
    onClose();
    item.run();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") setActive((active + 1) % listed.length);
    else if (event.key === "ArrowUp") setActive((active + listed.length - 1) % listed.length);
    else if (event.key === "Enter" || (event.key === " " && !filter)) choose(listed[active]);
    else if (event.key === "Tab") modal.ref.current?.close();
    else return;
    event.preventDefault();
  }

  const focusProps = { "aria-activedescendant": `${id}-${active}`, autofocus: true };
  const filtered = items.length >= FILTER_FROM;
  return (
    <dialog {...modal} class={styles.popup} aria-label={label} onKeyDown={onKeyDown}>
      {filtered && (
        <input
          {...focusProps}
          aria-label="Filter"
          aria-controls={id}
          placeholder="Filter…"
          spellcheck={false}
          value={filter}
          onInput={(event) => {
            setFilter(event.currentTarget.value);
            setActive(0);
          }}
        />
      )}
      <div id={id} role="menu" aria-label={label} tabIndex={0} class={styles.list} {...(!filtered && focusProps)}>
        {listed.map((item, at) => (
          <>
            {item.heading !== listed[at - 1]?.heading && (item.heading ? <p aria-hidden>{item.heading}</p> : <hr />)}
            <div
              id={`${id}-${at}`}
              ref={at === active ? activeRow : undefined}
              role={item.checked === undefined ? "menuitem" : "menuitemradio"}
              aria-checked={item.checked}
              aria-disabled={item.disabled}
              class={styles.item}
              data-active={at === active || undefined}
              onPointerMove={() => setActive(at)}
              onClick={() => choose(item)}
            >
              {item.icon && <item.icon class="faint" />}
              <div class="grow">
                <div class="truncate">{item.label}</div>
                {item.detail && <small class="truncate">{item.detail}</small>}
              </div>
              {item.checked && <Check />}
            </div>
          </>
        ))}
      </div>
      {listed.length === 0 && <p>Nothing matches</p>}
      {listed.length < matches.length && <p>Type to find {matches.length - listed.length} more</p>}
    </dialog>
  );
}
