import { call } from "../../api/client";
import type { SessionsCreate } from "../../api/generated";
import { baseOf, openWhenMade } from "../../runs/plan";
import { chooseTeam } from "./choice";

/** Gives the new-session box's prompt to a team, as its objective. */
export async function createTeam(name: string, request: SessionsCreate) {
  const { message: objective = "", cwd, permissionMode, images, draftId } = request;
  if (images?.length) throw new Error("A team’s objective cannot have images. Remove them, and start again.");
  const creating = call("teams.create", { name, cwd, objective, permissionMode, baseRef: baseOf(request), draftId });
  await openWhenMade(creating.then(({ run }) => run));
  chooseTeam({ on: false, name });
}
