import { CornerDownRight, Pencil, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import type { QueuedMessage, Session } from "../api/generated";
import type { Chat } from "../chat/chats";
import { Button, IconButton } from "../components/Button";
import { putBack } from "../drafts/drafts";
import { count } from "../format/format";
import { isBusy } from "../session/attention";
import { isComposing } from "../shortcuts/keys";
import { reportFailure, showToast } from "../toasts/toasts";
import { focusPrompt } from "./PromptBox";
import styles from "./Queue.module.css";

export function Queue({ session, chat, draftId }: { session: Session; chat: Chat; draftId: string }) {
  const sendLabel = !isBusy(session) ? "Send now" : chat.options.value?.canSteer ? "Steer" : "Send next";
  return (
    <ul class={styles.queue} aria-label="Queued messages">
      {chat.queue.value.map((queued) => (
        <Queued key={queued.runId} queued={queued} draftId={draftId} sendLabel={sendLabel} />
      ))}
    </ul>
  );
}

function Queued({ queued, draftId, sendLabel }: { queued: QueuedMessage; draftId: string; sendLabel: string }) {
  const { runId, message, images } = queued;
  const [editing, setEditing] = useState(false);

  /** The message may have gone to the agent meanwhile. The new wording then lands in the composer. */
  function save(text: string) {
    call("queue.edit", { runId, message: text }).catch((error) => {
      putBack(draftId, { text, images: [] });
      reportFailure("Could not change the message, so your edit is in the composer")(error);
    });
  }

  function remove() {
    const action = { label: "Put it in the composer", run: () => putBack(draftId, { text: message, images }) };
    call("queue.remove", { runId }).then(
      () => showToast({ title: "Removed from the queue", variant: "info", action }),
      reportFailure("Could not remove the message"),
    );
    focusPrompt();
  }

  return (
    <li>
      <CornerDownRight class="faint" />
      {editing ? (
        <Editor message={message} onSave={save} onDone={() => setEditing(false)} />
      ) : (
        <>
          <span class="truncate grow">{message.slice(0, 300)}</span>
          {images.length > 0 && <span class="faint">{count(images.length, "image")}</span>}
          <Button
            small
            look="quiet"
            onClick={() => call("queue.send", { runId }).catch(reportFailure("Could not send the message"))}
          >
            {sendLabel}
          </Button>
          <IconButton small icon={Pencil} label="Edit queued message" onClick={() => setEditing(true)} />
          <IconButton small icon={X} label="Remove queued message" onClick={remove} />
        </>
      )}
    </li>
  );
}

/** It saves however it goes away, unless that was by Esc. */
function Editor({ message, onSave, onDone }: { message: string; onSave(text: string): void; onDone(): void }) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const textarea = field.current!;
    textarea.value = message;
    textarea.focus();
    return () => void (textarea.value !== message && textarea.value.trim() && onSave(textarea.value));
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event) || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
    event.preventDefault();
    if (event.key === "Escape") field.current!.value = message;
    focusPrompt();
    onDone();
  }

  return (
    <textarea ref={field} class="grow" aria-label="Queued message" rows={3} onKeyDown={onKeyDown} onBlur={onDone} />
  );
}
