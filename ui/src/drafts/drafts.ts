// Unsent text. What is typed here lies over the engine's copy until the engine has echoed it back.
import { signal } from "@preact/signals";
import { callInOrder, orderedCallsSettled } from "../api/client";
import type { ImageId } from "../api/generated";
import { without } from "../state/live";
import { onEvents, storedDrafts } from "../state/store";
import { reportFailure } from "../toasts/toasts";

export interface Content {
  text: string;
  images: ImageId[];
}

const SAVE_EVERY_MS = 300;

export const NOTHING: Content = { text: "", images: [] };

const typed = signal<ReadonlyMap<string, Content>>(new Map());
const unsaved = new Set<string>();
let saveTimer: ReturnType<typeof setTimeout> | undefined;

export const isBlank = ({ text, images }: Content) => text.trim() === "" && images.length === 0;

export function draftOf(id: string): Content {
  return typed.value.get(id) ?? storedDrafts.value.get(id) ?? NOTHING;
}

export function editDraft(id: string, change: Partial<Content>) {
  const { text, images } = { ...draftOf(id), ...change };
  typed.value = new Map(typed.value).set(id, { text, images });
  unsaved.add(id);
  saveTimer ??= setTimeout(saveDrafts, SAVE_EVERY_MS);
}

export function saveDrafts(): Promise<unknown> {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  for (const id of unsaved) {
    const { text, images } = draftOf(id);
    callInOrder("drafts.set", { id, text, images }).catch(reportFailure("Could not save the draft"));
  }
  unsaved.clear();
  return orderedCallsSettled();
}

/** Empties the box for sending. The engine keeps its copy until it stores the message. */
export function takeDraft(id: string): Content {
  const content = draftOf(id);
  unsaved.delete(id);
  typed.value = new Map(typed.value).set(id, NOTHING);
  return content;
}

/** Returns a message that could not be sent, ahead of anything typed since. */
export function putBack(id: string, content: Content) {
  const since = draftOf(id);
  editDraft(id, {
    text: [content.text, since.text].filter(Boolean).join("\n\n"),
    images: [...new Set([...content.images, ...since.images])],
  });
}

function settle(id: string, stored: Content) {
  const local = typed.value.get(id);
  const agree = local?.text === stored.text && local.images.join() === stored.images.join();
  if (agree && !unsaved.has(id)) typed.value = without(typed.value, id);
}

onEvents((events) => {
  for (const { event, data } of events) {
    if (event === "draft.changed") settle(data.draft.id, data.draft);
    if (event === "draft.removed") settle(data.id, NOTHING);
    // A rewind writes the draft, which the blank left by the last send would hide.
    if (event === "chat.replaced") settle(data.sessionKey, NOTHING);
  }
});
