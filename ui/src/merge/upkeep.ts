import { call } from "../api/client";
import type { WorktreeId, WorktreesAskToFix } from "../api/generated";
import { count } from "../format/format";
import { openTab } from "../tabs/actions";
import { reportFailure, showToast } from "../toasts/toasts";
import { sessionsIn } from "../worktrees/worktrees";

export const ASK_TO_FIX = "Ask the agent to fix it";

export function askToFix(request: WorktreesAskToFix) {
  return call("worktrees.askToFix", request).then(
    () => openTab(sessionsIn(request.id)[0]?.key),
    reportFailure("The agent was not asked"),
  );
}

export async function updateFromBase(id: WorktreeId) {
  const updated = await call("worktrees.update", { id }).catch(reportFailure("Could not update the worktree"));
  if (!updated) return;
  const { from, commits, conflicts } = updated;
  if (conflicts.length === 0)
    return showToast({
      title: commits ? `Took in ${count(commits, "commit")} from ${from}` : `It already has all of ${from}`,
      variant: "success",
    });
  showToast({
    title: `Conflicts with ${from} are marked in the files`,
    variant: "warning",
    lines: conflicts,
    action: { label: ASK_TO_FIX, run: () => askToFix({ id }) },
  });
}
