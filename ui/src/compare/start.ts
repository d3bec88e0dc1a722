import { call } from "../api/client";
import type { SessionsCreate } from "../api/generated";
import { page } from "../state/view";
import { userMoves } from "../tabs/actions";
import { showToast } from "../toasts/toasts";

export const openComparison = (id: string) => void (page.value = `compare:${id}`);

export async function startComparison(others: string[], request: SessionsCreate) {
  const { agentId, cwd, message = "", images, worktreeBaseRef, permissionMode, draftId } = request;
  const movesBefore = userMoves();
  const { id, problems } = await call("comparisons.start", {
    agentIds: [agentId, ...others],
    cwd,
    message,
    images,
    worktreeBaseRef,
    permissionMode,
    draftId,
  });
  if (userMoves() === movesBefore) openComparison(id);
  for (const problem of problems)
    showToast({ title: "One agent did not start", variant: "warning", lines: [problem.message] });
}
