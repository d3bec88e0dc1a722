import { asProblem } from "../api/client";
import type { MergeStage, Worktree } from "../api/generated";
import { Button } from "../components/Button";
import { Callout, ProblemCallout } from "../components/Callout";
import { CodeSpans } from "../components/CodeSpans";
import { Output } from "../components/Output";
import { Section } from "../components/Page";
import { StateMark } from "../components/StateMark";
import { sessionsIn } from "../worktrees/worktrees";
import type { Merge } from "./merges";
import { ASK_TO_FIX, askToFix } from "./upkeep";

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

  const owner = sessionsIn(worktree?.id)[0];
  const handOver = () => (onHandOver(), askToFix({ id: worktree!.id, into: outcome.into, output: outcome.output }));
  const filesTitle = outcome.status === "conflict" ? "Files in conflict" : "Files in the way";
  const ask = owner && outcome.status !== "blocked" && (
    <Button small onClick={handOver}>
      {ASK_TO_FIX}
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
