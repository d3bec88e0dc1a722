import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../components/Button";
import { StateMark, type State } from "../components/StateMark";
import { isComposing } from "../shortcuts/keys";
import { without } from "../state/live";
import { reportFailure } from "../toasts/toasts";
import styles from "./Inbox.module.css";

interface CardProps {
  label: string;
  title: string;
  state?: State;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ label, title, state = "waiting", actions, children }: CardProps) {
  return (
    <section class={styles.card} aria-label={label} data-state={state}>
      <div class={styles.headline}>
        <StateMark state={state} />
        <h2 class="grow">{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** A half-written answer outlasts a look at the chat that it is about. */
const unsent = signal<ReadonlyMap<string, string>>(new Map());

interface AnswerProps {
  id: string;
  options: string[];
  placeholder?: string;
  send(text: string): Promise<unknown>;
}

export function Answer({ id, options, placeholder, send }: AnswerProps) {
  const own = unsent.value.get(id) ?? "";
  const [sending, setSending] = useState(false);

  async function answer(text: string) {
    if (sending || !text.trim()) return;
    setSending(true);
    await send(text).then(
      () => (unsent.value = without(unsent.value, id)),
      reportFailure("Could not send your answer"),
    );
    setSending(false);
  }

  return (
    <>
      {options.length > 0 && (
        <div class={styles.options}>
          {options.map((option) => (
            <Button disabled={sending} onClick={() => answer(option)}>
              {option}
            </Button>
          ))}
        </div>
      )}
      <div class="row">
        <input
          class="grow"
          aria-label="Your answer"
          placeholder={placeholder ?? (options.length > 0 ? "Or answer in your own words…" : "Your answer…")}
          value={own}
          onInput={(event) => (unsent.value = new Map(unsent.value).set(id, event.currentTarget.value))}
          onKeyDown={(event) => event.key === "Enter" && !isComposing(event) && answer(own)}
        />
        <Button look="primary" disabled={sending || !own.trim()} onClick={() => answer(own)}>
          Send
        </Button>
      </div>
    </>
  );
}
