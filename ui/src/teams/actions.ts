import { batch } from "@preact/signals";
import { call } from "../api/client";
import type { Run, Team } from "../api/generated";
import { putBack } from "../drafts/drafts";
import { retryingId } from "../newSession/failedStarts";
import { HOME } from "../newSession/NewSession";
import { picks } from "../newSession/picks";
import { openTab } from "../tabs/actions";
import { reportFailure } from "../toasts/toasts";
import { teamChoice } from "./start/choice";

export function resumeTeam({ teamRunId }: Team) {
  return call("teams.resume", { teamRunId }).catch(reportFailure("Could not resume the team"));
}

/** Fills the new-session box with what a team was started from. */
export function startAgain({ teamName, permissionMode }: Team, { objective, cwd, baseRef }: Run) {
  batch(() => {
    retryingId.value = undefined;
    putBack(HOME, { text: objective, images: [] });
    picks.value = { cwd, mode: permissionMode, place: { type: "new", base: baseRef } };
    teamChoice.value = { on: true, name: teamName };
    openTab();
  });
}
