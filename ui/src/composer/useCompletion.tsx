import type { RefObject } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import type { SlashCommand } from "../api/generated";
import { useLoad } from "../components/useLoad";
import { folderName } from "../format/format";
import { mention, mentionAt } from "./mentions";
import styles from "./PromptBox.module.css";
import { completions } from "./slash";

const keepInView = (row: HTMLElement | null) => row?.scrollIntoView({ block: "nearest" });

interface Offer {
  label: string;
  detail: string;
  /** The text up to the caret, once it is taken. */
  head: string;
}

interface Box {
  field: RefObject<HTMLTextAreaElement | null>;
  text: string;
  commands: readonly SlashCommand[];
  /** Where `@` looks for files. */
  cwd?: string;
  setText(text: string): void;
}

/** Completion of slash commands and `@` files for a text box: its list, its ARIA attributes and its keys. */
export function useCompletion({ field, text, commands, cwd, setText }: Box) {
  const id = useId();
  const [moved, setMoved] = useState({ text, to: 0 });
  const [dismissedAt, dismiss] = useState<string>();
  const caret = field.current?.value === text ? field.current.selectionStart : text.length;
  const typed = cwd && dismissedAt !== text ? mentionAt(text, caret) : undefined;
  const found = useLoad(() => typed && call("files.complete", { cwd: cwd!, query: typed.query }), [cwd, typed?.query]);
  // The last list stays while the next is on its way, so that it does not blink.
  const paths = useRef<string[]>([]);
  paths.current = !typed || found.problem ? [] : (found.value?.paths ?? paths.current);

  const offered: Offer[] = typed
    ? paths.current.map((path) => ({
        label: folderName(path),
        detail: path,
        head: `${text.slice(0, typed.start)}${mention(path)} `,
      }))
    : completions(dismissedAt === text ? "" : text, commands).map(({ name, description }) => ({
        label: `/${name}`,
        detail: description,
        head: `/${name} `,
      }));
  const active = moved.text === text ? moved.to : 0;

  const wantedCaret = useRef<number>(undefined);
  useLayoutEffect(() => {
    if (wantedCaret.current !== undefined) field.current?.setSelectionRange(wantedCaret.current, wantedCaret.current);
    wantedCaret.current = undefined;
  }, [text]);
  function accept({ head }: Offer) {
    const whole = head + (typed ? text.slice(caret) : "");
    wantedCaret.current = head.length;
    dismiss(whole);
    setText(whole);
  }

  /** Returns whether it used the key. Enter on a command that is already typed out is left to send it. */
  function takeKey({ key, shiftKey }: KeyboardEvent): boolean {
    const offer = offered[active];
    if (!offer || shiftKey) return false;
    if (key === "ArrowDown") setMoved({ text, to: (active + 1) % offered.length });
    else if (key === "ArrowUp") setMoved({ text, to: (active + offered.length - 1) % offered.length });
    else if (key === "Tab" || (key === "Enter" && text !== offer.label)) accept(offer);
    else if (key === "Escape") dismiss(text);
    else return false;
    return true;
  }

  const list = offered.length > 0 && (
    <ul
      id={id}
      class={styles.commands}
      role="listbox"
      aria-label={typed ? "Files" : "Commands"}
      onMouseDown={(event) => event.preventDefault()}
    >
      {offered.map((offer, at) => (
        <li
          id={`${id}-${at}`}
          ref={at === active ? keepInView : undefined}
          role="option"
          aria-selected={at === active}
          onPointerMove={() => setMoved({ text, to: at })}
          onClick={() => accept(offer)}
        >
          <span>{offer.label}</span>
          <span class="truncate faint">{offer.detail}</span>
        </li>
      ))}
    </ul>
  );

  return { list, takeKey, attributes: list && { "aria-controls": id, "aria-activedescendant": `${id}-${active}` } };
}
