// Merges started from this window. One goes on when its dialog closes, and its outcome waits here.
import { signal } from "@preact/signals";
import { asApiError, call } from "../api/client";
import type { ApiError, MergeOutcome, MergeStage, WorktreeId, WorktreesMerge } from "../api/generated";
import { without } from "../state/live";
import { onEvents } from "../state/store";
import { dialog } from "../state/view";
import { showToast } from "../toasts/toasts";

export type Merge =
  | { state: "running"; stage?: MergeStage; output: string }
  | { state: "ended"; outcome: MergeOutcome }
  | { state: "refused"; error: ApiError };

const OUTPUT_KEPT = 20_000;

export const merges = signal<ReadonlyMap<WorktreeId, Merge>>(new Map());

const record = (id: WorktreeId, merge: Merge) => void (merges.value = new Map(merges.value).set(id, merge));

export function forgetMerge(id: WorktreeId) {
  if (merges.value.get(id)?.state !== "running") merges.value = without(merges.value, id);
}

export async function startMerge(request: WorktreesMerge, title: string) {
  const { id } = request;
  record(id, { state: "running", output: "" });
  const ended: Merge = await call("worktrees.merge", request).then(
    (outcome) => ({ state: "ended", outcome }),
    (error) => ({ state: "refused", error: asApiError(error) }),
  );
  record(id, ended);
  if (dialog.value?.type === "merge" && dialog.value.id === id) return;
  const merged = ended.state === "ended" && ended.outcome.status === "merged";
  if (merged) forgetMerge(id);
  showToast({
    title: merged ? `Merged “${title}”` : `Could not merge “${title}”`,
    variant: merged ? "success" : "error",
    action: { label: "Details", run: () => (dialog.value = { type: "merge", id, title }) },
  });
}

onEvents((events) => {
  for (const { event, data } of events) {
    if (event !== "merge.stage" && event !== "merge.output") continue;
    const merge = merges.value.get(data.id);
    if (merge?.state !== "running") continue;
    if (event === "merge.stage") record(data.id, { ...merge, stage: data.stage });
    else record(data.id, { ...merge, output: (merge.output + data.text).slice(-OUTPUT_KEPT) });
  }
});
