import type { IterationOutcome, Loop, LoopOptions, LoopStatus, ProjectDetails, Variant } from "../api/generated";
import type { State } from "../components/StateMark";
import type { Loaded } from "../components/useLoad";

export interface Standing {
  state: State;
  label: string;
}

const STATUSES: Record<LoopStatus, Standing> = {
  running: { state: "working", label: "Running" },
  verifying: { state: "working", label: "Verifying" },
  paused: { state: "idle", label: "Paused" },
  completed: { state: "done", label: "Completed" },
  failed: { state: "failed", label: "Failed" },
  exhausted: { state: "failed", label: "Out of budget" },
  cancelled: { state: "idle", label: "Cancelled" },
};

const OUTCOMES: Record<IterationOutcome, Standing> = {
  unfinished: { state: "idle", label: "Unfinished" },
  errored: { state: "failed", label: "Error" },
  check_failed: { state: "failed", label: "Check failed" },
  rejected: { state: "failed", label: "Rejected" },
  completed: { state: "done", label: "Completed" },
  stopped: { state: "idle", label: "Stopped" },
};

export function loopStanding({ status, reason, needsUser }: Loop): Standing {
  if (needsUser) return { state: "waiting", label: "Needs you" };
  return status === "running" && reason ? { state: "idle", label: "Waiting" } : STATUSES[status];
}

/** An iteration that has no outcome yet stands as its loop does. */
export const iterationStanding = (outcome: IterationOutcome | undefined, loop: Loop) =>
  outcome ? OUTCOMES[outcome] : loopStanding(loop);

/** Why the loop has stopped, or what its completion rests on. */
export function account({ status, reason, check, verifier }: Loop, nameOf: (agent: string) => string) {
  if (status !== "completed") return reason;
  if (verifier) return `${check ? "The check passed, and " : ""}${nameOf(verifier)} accepted the work.`;
  return check ? "The check passed." : "The agent says that it is done, and nothing has checked that.";
}

interface Forecast {
  variant: Variant;
  text: string;
  needsTrust?: boolean;
}

/** What would end a loop with these options, or what stands in its way. */
export function forecast(
  options: LoopOptions | string,
  { value: project, problem }: Partial<Loaded<ProjectDetails>>,
  verifier?: string,
): Forecast {
  if (typeof options === "string") return { variant: "error", text: options };
  const usesProjects = options.check === undefined;
  if (usesProjects && problem)
    return { variant: "error", text: `The project’s check is not known. ${problem.message}` };
  if (usesProjects && !project) return { variant: "info", text: "Uses the project’s check, if it has one." };
  const check = options.check ?? project?.commands.check;
  if (usesProjects && check && !project?.trusted)
    return { variant: "warning", text: "The project’s check cannot run until you trust it.", needsTrust: true };
  const proofs = [
    check && `${usesProjects ? "the project’s" : "the"} check passes`,
    verifier && `${verifier} accepts the work`,
  ].filter(Boolean);
  return proofs.length > 0
    ? {
        variant: "info",
        text: `Repeats until the agent is done${proofs[1] ? `, ${proofs[0]}` : ""} and ${proofs.at(-1)}.`,
      }
    : { variant: "warning", text: "Unverified: with no check and no verifier, it ends on the agent’s word alone." };
}
