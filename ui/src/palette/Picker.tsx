import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useModal } from "../components/useModal";
import type { Command } from "../shortcuts/commands";
import { isComposing } from "../shortcuts/keys";
import styles from "./Picker.module.css";

const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

interface Props {
  label: string;
  query: string;
  items: Command[];
  /** Under the list: what is loading, has failed, or is missing. */
  children?: ComponentChildren;
  onQuery(query: string): void;
  onClose(): void;
}

/** A text field over a list, of which Enter runs one. */
export function Picker({ label, query, items, children, onQuery, onClose }: Props) {
  const id = useId();
  const modal = useModal(onClose);
  const activeRow = useRef<HTMLDivElement>(null);
  const [moved, setMoved] = useState({ query, to: 0 });
  const active = moved.query === query ? Math.min(moved.to, items.length - 1) : 0;
  useLayoutEffect(() => activeRow.current?.scrollIntoView({ block: "nearest" }), [active, query]);

  function choose(item?: Command) {
    if (!item || item.disabled) return;
    modal.ref.current?.close();
    onClose();
    item.run();
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = MOVES[event.key];
    if (isComposing(event) || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (step) setMoved({ query, to: (Math.max(0, active) + step + items.length) % (items.length || 1) });
    else choose(items[Math.max(0, active)]);
  }

  return (
    <dialog {...modal} class={styles.picker} aria-label={label}>
      <input
        autofocus
        role="combobox"
        aria-label={label}
        aria-expanded={items.length > 0}
        aria-controls={id}
        aria-activedescendant={items[active] && `${id}-${active}`}
        placeholder={`${label}…`}
        spellcheck={false}
        value={query}
        onInput={(event) => onQuery(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div id={id} role="listbox" aria-label={label} hidden={items.length === 0}>
        {items.map((item, at) => (
          <>
            {item.heading !== items[at - 1]?.heading && <p aria-hidden>{item.heading}</p>}
            <div
              id={`${id}-${at}`}
              ref={at === active ? activeRow : undefined}
              role="option"
              aria-selected={at === active}
              aria-disabled={item.disabled}
              onPointerMove={({ movementX, movementY }) => (movementX || movementY) && setMoved({ query, to: at })}
              onClick={() => choose(item)}
            >
              {item.icon && <item.icon class="faint" />}
              <span class="truncate">{item.label}</span>
              <small class="truncate">{item.detail}</small>
              {item.keys && <kbd>{item.keys.label}</kbd>}
            </div>
          </>
        ))}
      </div>
      {children && <footer>{children}</footer>}
    </dialog>
  );
}
