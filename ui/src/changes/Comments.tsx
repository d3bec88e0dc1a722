import { signal } from "@preact/signals";
import { Pencil, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { callInOrder } from "../api/client";
import type { Comment, SessionKey } from "../api/generated";
import { Button, IconButton } from "../components/Button";
import { draftOf, editDraft, isBlank, putBack, takeDraft } from "../drafts/drafts";
import { isComposing } from "../shortcuts/keys";
import { reportFailure, showToast } from "../toasts/toasts";
import styles from "./Changes.module.css";

interface Place extends Omit<Comment, "id" | "text"> {
  sessionKey: SessionKey;
}

/** The box that has just been asked for. One with text in it shows anyway, since that is a draft. */
const begun = signal<{ draftId: string; id?: number }>();

const draftIdOf = ({ sessionKey, path, line, removed }: Place) =>
  `comment:${sessionKey}:${removed ? "-" : ""}${line}:${path}`;

export function beginComment(place: Place, earlier?: Comment) {
  if (earlier) editDraft(draftIdOf(place), { text: earlier.text });
  begun.value = { draftId: draftIdOf(place), id: earlier?.id };
}

export function removeComment(sessionKey: SessionKey, { id, ...comment }: Comment) {
  const undo = () =>
    callInOrder("comments.set", { sessionKey, ...comment }).catch(reportFailure("Could not bring the comment back"));
  return callInOrder("comments.remove", { sessionKey, id }).then(
    () => showToast({ title: "Comment removed", variant: "info", action: { label: "Undo", run: undo } }),
    reportFailure("Could not remove the comment"),
  );
}

/** A comment whose line has changed since is left to the panel's list. */
export function LineComments({ place, comments }: { place: Place; comments: readonly Comment[] }) {
  const draftId = draftIdOf(place);
  const editing = begun.value?.draftId === draftId ? begun.value : undefined;
  const own = comments.filter(
    ({ id, path, line, removed, quote }) =>
      line === place.line &&
      path === place.path &&
      removed === place.removed &&
      place.quote.startsWith(quote) &&
      id !== editing?.id,
  );
  return (
    <>
      {own.map((comment) => (
        <div key={comment.id} class={styles.comment} role="note">
          <p class="grow">{comment.text}</p>
          <IconButton small icon={Pencil} label="Edit comment" onClick={() => beginComment(place, comment)} />
          <IconButton small icon={X} label="Remove comment" onClick={() => removeComment(place.sessionKey, comment)} />
        </div>
      ))}
      {(editing || !isBlank(draftOf(draftId))) && (
        <Editor place={place} draftId={draftId} id={editing?.id} asked={editing} />
      )}
    </>
  );
}

function Editor({ place, draftId, id, asked }: { place: Place; draftId: string; id?: number; asked?: object }) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => void (asked && field.current?.focus()), [asked]);

  function close() {
    let row = field.current?.parentElement?.previousElementSibling;
    while (row && !row.querySelector("[data-stop]")) row = row.previousElementSibling;
    row?.querySelector<HTMLElement>("[data-stop]")?.focus();
    begun.value = undefined;
  }
  const cancel = () => (close(), editDraft(draftId, { text: "" }));

  function save() {
    if (isBlank(draftOf(draftId))) return;
    close();
    const content = takeDraft(draftId);
    callInOrder("comments.set", { ...place, id, text: content.text, draftId }).catch((error) => {
      putBack(draftId, content);
      reportFailure("Could not save the comment")(error);
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event) || event.shiftKey || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    // Esc leaves what is typed, which only Cancel throws away.
    (event.key === "Enter" ? save : id === undefined ? close : cancel)();
  }

  return (
    <div class={styles.editor}>
      <textarea
        ref={field}
        rows={2}
        aria-label="Comment"
        placeholder="Tell the agent what to change…"
        value={draftOf(draftId).text}
        onInput={(event) => editDraft(draftId, { text: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <Button small look="quiet" onClick={cancel}>
        Cancel
      </Button>
      <Button small look="primary" disabled={isBlank(draftOf(draftId))} onClick={save}>
        Comment
      </Button>
    </div>
  );
}
