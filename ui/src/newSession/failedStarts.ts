// The prompts of starts that failed or were cut off. The box edits one of them in place of its own draft.
import { computed, signal } from "@preact/signals";
import type { Draft, FailedStart } from "../api/generated";
import { draftOf, editDraft, isBlank, NOTHING, putBack } from "../drafts/drafts";
import { storedDrafts } from "../state/store";
import { showToast } from "../toasts/toasts";
import { chooseProject, pick, picks } from "./picks";

export type FailedDraft = Draft & { failedStart: FailedStart };

/** Oldest first. */
export const failedDrafts = computed(() =>
  [...storedDrafts.value.values()].filter(
    (draft): draft is FailedDraft => Boolean(draft.failedStart) && !isBlank(draftOf(draft.id)),
  ),
);

export const retryingId = signal<string>();
export const retrying = computed(() => failedDrafts.value.find(({ id }) => id === retryingId.value));

export function retry({ id, failedStart: { cwd, agentId } }: FailedDraft) {
  retryingId.value = id;
  if (picks.value.cwd !== cwd) chooseProject(cwd);
  if (picks.value.agentId !== agentId) pick({ agentId, model: undefined });
}

export function discard(id: string, home: string) {
  const content = draftOf(id);
  editDraft(id, NOTHING);
  showToast({
    title: "Discarded the prompt",
    variant: "info",
    action: { label: "Undo", run: () => putBack(home, content) },
  });
}
