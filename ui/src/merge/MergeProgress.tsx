import { asProblem } from "../api/client";
import type { MergeOutcome, MergeStage, Worktree } from "../api/generated";
import { Button } from "../components/Button";
import { Callout, ProblemCallout } from "../components/Callout";
import { CodeSpans } from "../components/CodeSpans";
import { Output } from "../components/Output";
import { Section } from "../components/Page";
import { StateMark } from "../components/StateMark";
import { putBack } from "../drafts/drafts";
import { sessions } from "../state/store";
import { openTab } from "../tabs/actions";
import { sessionsIn } from "../worktrees/worktrees";
import type { Merge } from "./merges";

const STAGES: Record<MergeStage, string> = {
  queued: "Waiting for an earlier merge…",
  committing: "Committing outstanding work…",
  merging: "Merging…",
  setting_up: "Setting up for the check…",
  checking: "Running the check…",
  advancing: "Updating the target branch…",
};

const FAILURES = {
  conflict: "Could not merge",
  check_failed: "The check failed",
  blocked: "The merge is blocked",
};

export function MergeProgress({ stage, output }: { stage?: MergeStage; output: string }) {
  return (
    <>
      <p class="row" role="status">
        <StateMark state="working" />
        {stage ? STAGES[stage] : "Starting…"}
      </p>
      {output && <Output text={output} label="Output" tail />}
    </>
  );
}

interface Props {
  merge: Exclude<Merge, { state: "running" }>;
  worktree?: Worktree;
  onTrust(): void;
  onHandOver(): void;
}

export function MergeFailure({ merge, worktree, onTrust, onHandOver }: Props) {
  if (merge.state === "refused") {
    const trust = merge.error.code === "untrusted" && (
      <Button small onClick={onTrust}>
        Review and trust
      </Button>
    );
    return <ProblemCallout title="Nothing was merged" problem={asProblem(merge.error)} actions={trust} />;
  }
  const { outcome } = merge;
  if (outcome.status === "merged") return null;

  const owner = sessions.value.get(worktree?.ownerId ?? "") ?? sessionsIn(worktree?.id)[0];
  function handOver() {
    putBack(owner!.key, { text: requestToMend(outcome), images: [] });
    openTab(owner!.key);
    onHandOver();
  }
  const filesTitle = outcome.status === "conflict" ? "Files in conflict" : "Files in the way";
  const ask = owner && outcome.status !== "blocked" && (
    <Button small onClick={handOver}>
      Ask the agent
    </Button>
  );
  return (
    <>
      <Callout variant="error" role="alert" title={FAILURES[outcome.status]} actions={ask}>
        <p>
          <CodeSpans text={outcome.reason ?? `Nothing was merged into ${outcome.into}.`} />
        </p>
      </Callout>
      {outcome.files?.length ? (
        <Section title={filesTitle}>
          <Output text={outcome.files.join("\n")} label={filesTitle} />
        </Section>
      ) : null}
      {outcome.output && <Output text={outcome.output} label="Output" tail />}
    </>
  );
}

/** A message for the composer, which the user can change before sending. */
function requestToMend({ status, into, files = [], output = "" }: MergeOutcome): string {
  return status === "conflict"
    ? `This branch conflicts with ${into}. Merge ${into} into it and resolve the conflicts in:\n${files.join("\n")}`
    : `The check fails when this branch is merged into ${into}. Please fix it. The output ends:\n\n${output.slice(-4000)}`;
}
