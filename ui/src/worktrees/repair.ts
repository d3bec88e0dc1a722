import { signal } from "@preact/signals";
import { asApiError, call } from "../api/client";
import type { WorktreeId } from "../api/generated";
import { pickFolder } from "../api/shell";
import { reportFailure, showToast } from "../toasts/toasts";

/** When this window last repaired each worktree. */
export const repairedAt = signal<ReadonlyMap<WorktreeId, number>>(new Map());

export async function repairWorktree(id: WorktreeId, repoRoot?: string) {
  try {
    const { name } = await call("worktrees.repair", { id, repoRoot });
    repairedAt.value = new Map(repairedAt.value).set(id, Date.now());
    showToast({ title: `Repaired ${name}`, variant: "success" });
  } catch (error) {
    const { message, data } = asApiError(error);
    if (data?.needs !== "repoRoot") return reportFailure("Could not repair the worktree")(error);
    const action = { label: "Choose its folder…", run: () => locateRepository(id) };
    showToast({ title: "Where is the repository now?", variant: "warning", lines: [message], action });
  }
}

async function locateRepository(id: WorktreeId) {
  const folder = await pickFolder();
  if (folder) await repairWorktree(id, folder);
}
