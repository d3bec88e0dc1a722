import { call } from "../api/client";
import type { SessionsCreate } from "../api/generated";
import { page } from "../state/view";
import { userMoves } from "../tabs/actions";
import { openRun } from "./runs";

/** Gives the new-session box's prompt to a coordinator. Someone who has gone elsewhere meanwhile is left there. */
export async function planRun(request: SessionsCreate) {
  const { message: objective = "", cwd, agentId: agent, model, images, draftId } = request;
  const baseRef = request.worktreeBaseRef ?? request.worktreeBranch;
  const movesBefore = userMoves();
  const { run } = await call("orchestration.runPlan", { objective, cwd, agent, model, baseRef, images, draftId });
  if (userMoves() === movesBefore && !page.value) openRun(run.id);
}
