import { call } from "../api/client";
import type { GraphId, SessionsCreate } from "../api/generated";
import { page } from "../state/view";
import { userMoves } from "../tabs/actions";
import { openRun } from "./runs";

export const baseOf = (request: SessionsCreate) => request.worktreeBaseRef ?? request.worktreeBranch;

/** Someone who has gone elsewhere meanwhile is left there. */
export async function openWhenMade(making: Promise<GraphId>) {
  const movesBefore = userMoves();
  const id = await making;
  if (userMoves() === movesBefore && !page.value) openRun(id);
}

/** Gives the new-session box's prompt to a coordinator. */
export function planRun(request: SessionsCreate) {
  const { message: objective = "", cwd, agentId: agent, model, images, draftId } = request;
  const plan = { objective, cwd, agent, model, baseRef: baseOf(request), images, draftId };
  return openWhenMade(call("orchestration.runPlan", plan).then(({ run }) => run.id));
}
