import { useId, useState } from "preact/hooks";
import type { SlashCommand } from "../api/generated";
import styles from "./PromptBox.module.css";
import { completions } from "./slash";

const keepInView = (row: HTMLElement | null) => row?.scrollIntoView({ block: "nearest" });

/** Slash-command completion for a text box: its list, its ARIA attributes and its keys. */
export function useCompletion(text: string, commands: readonly SlashCommand[], setText: (text: string) => void) {
  const id = useId();
  const [moved, setMoved] = useState({ text, to: 0 });
  const [dismissedAt, dismiss] = useState<string>();
  const offered = dismissedAt === text ? [] : completions(text, commands);
  const active = moved.text === text ? moved.to : 0;
  const accept = ({ name }: SlashCommand) => setText(`/${name} `);

  /** Returns whether it used the key. Enter on a command that is already typed out is left to send it. */
  function takeKey({ key, shiftKey }: KeyboardEvent): boolean {
    const command = offered[active];
    if (!command || shiftKey) return false;
    if (key === "ArrowDown") setMoved({ text, to: (active + 1) % offered.length });
    else if (key === "ArrowUp") setMoved({ text, to: (active + offered.length - 1) % offered.length });
    else if (key === "Tab" || (key === "Enter" && text !== `/${command.name}`)) accept(command);
    else if (key === "Escape") dismiss(text);
    else return false;
    return true;
  }

  const list = offered.length > 0 && (
    <ul
      id={id}
      class={styles.commands}
      role="listbox"
      aria-label="Commands"
      onMouseDown={(event) => event.preventDefault()}
    >
      {offered.map((command, at) => (
        <li
          id={`${id}-${at}`}
          ref={at === active ? keepInView : undefined}
          role="option"
          aria-selected={at === active}
          onPointerMove={() => setMoved({ text, to: at })}
          onClick={() => accept(command)}
        >
          <span>/{command.name}</span>
          <span class="truncate faint">{command.description}</span>
        </li>
      ))}
    </ul>
  );

  return { list, takeKey, attributes: list && { "aria-controls": id, "aria-activedescendant": `${id}-${active}` } };
}
