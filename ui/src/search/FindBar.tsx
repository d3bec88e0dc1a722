import { ChevronDown, ChevronUp, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Chat } from "../chat/chats";
import { IconButton } from "../components/Button";
import { isComposing } from "../shortcuts/keys";
import styles from "./FindBar.module.css";
import { MOST_IN_A_CHAT, useSearch } from "./useSearch";

interface Props {
  chat: Chat;
  /** Grows each time that the user asks for the bar. */
  asked: number;
  onClose(): void;
}

/** It starts at the newest match, and Enter goes back in time. */
export function FindBar({ chat, asked, onClose }: Props) {
  const field = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  const [moved, setMoved] = useState({ query, to: 0 });
  const { value: found, problem } = useSearch(query, chat.sessionKey);
  const total = found?.hits.length ?? 0;
  const at = moved.query === query ? moved.to : 0;
  const hit = found?.hits[at];
  const move = (step: number) => total > 0 && setMoved({ query, to: (at + step + total) % total });

  useLayoutEffect(() => (field.current?.focus(), field.current?.select()), [asked]);
  useEffect(() => chat.reveal(hit && { itemId: hit.itemId, query }), [hit]);
  useEffect(() => () => chat.reveal(undefined), [chat]);

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    if (event.key === "Escape") onClose();
    else move(event.shiftKey ? -1 : 1);
  }

  const tally = total
    ? `${at + 1} of ${total}${total === MOST_IN_A_CHAT ? "+" : ""}`
    : found && query.trim() && "No matches";
  return (
    <div class={styles.find} role="search">
      <input
        ref={field}
        aria-label="Find in this chat"
        placeholder="Find…"
        spellcheck={false}
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <span class="truncate faint" role="status">
        {problem?.message ?? tally}
      </span>
      <IconButton
        small
        icon={ChevronUp}
        label="Earlier match"
        keys="Enter"
        disabled={total < 2}
        onClick={() => move(1)}
      />
      <IconButton
        small
        icon={ChevronDown}
        label="Later match"
        keys="Shift+Enter"
        disabled={total < 2}
        onClick={() => move(-1)}
      />
      <IconButton small icon={X} label="Close find" keys="Esc" onClick={onClose} />
    </div>
  );
}
