import { GitMerge } from "lucide-preact";
import type { Approval, Run } from "../api/generated";
import { Button } from "../components/Button";
import { Callout, ProblemCallout } from "../components/Callout";
import { CodeSpans } from "../components/CodeSpans";
import { useAction } from "../components/useAction";
import { count } from "../format/format";
import { Cards } from "../inbox/Cards";
import { inbox } from "../inbox/waiting";
import { isBusy } from "../session/attention";
import { approvals, sessions } from "../state/store";
import { reviewBranch, worktreeOf } from "./actions";
import { liveAttempts } from "./details";
import styles from "./Run.module.css";
import type { RunProps } from "./RunView";
import { hasEnded, taskTotal } from "./standing";

/** Where the run stands, when that calls for a next step, and its share of the inbox. */
export function RunNews({ run, details }: RunProps) {
  const members = new Set([run.coordinator, ...liveAttempts(details).map(({ to }) => to)]);
  return (
    <div class={styles.news}>
      {hasEnded(run) || isAllDone(run) ? <Outcome run={run} /> : <Holdup run={run} />}
      <RunCards run={run} approvals={approvals.value.filter(({ sessionKey }) => members.has(sessionKey))} />
    </div>
  );
}

export function RunCards({ run, approvals }: { run: Run; approvals: Approval[] }) {
  const ofRun = <T extends { run?: string }>(items: T[] = []) => items.filter((item) => item.run === run.id);
  const { gates, questions, stalled, failed } = inbox.value ?? {};
  return (
    <Cards
      inRun
      approvals={approvals}
      gates={ofRun(gates)}
      questions={ofRun(questions)}
      stalled={ofRun(stalled)}
      failed={ofRun(failed)}
    />
  );
}

/** A run that is worked by hand stays open after its last task. */
const isAllDone = (run: Run) =>
  run.status === "open" && run.counts.completed > 0 && run.counts.completed === taskTotal(run);

function Holdup({ run }: { run: Run }) {
  if (run.status === "paused") {
    const lines = run.pause ? [run.pause.message, ...run.pause.nextSteps] : [];
    return (
      <Callout variant="warning" role="status" title="Paused">
        {lines.map((line) => (
          <p>
            <CodeSpans text={line} />
          </p>
        ))}
      </Callout>
    );
  }
  if (run.status !== "planning") return null;

  const coordinator = sessions.value.get(run.coordinator);
  if (coordinator?.problem) return <ProblemCallout title="The coordinator has stopped" problem={coordinator.problem} />;
  const [title, advice] =
    coordinator && isBusy(coordinator)
      ? ["The coordinator is planning", "No worker starts until you say so."]
      : taskTotal(run) > 0
        ? ["Review the plan", "Select a task to read or change it, then start the run."]
        : ["The coordinator has added no tasks", "Open its chat to see why, or add tasks yourself."];
  return (
    <Callout variant="info" role="status" title={title}>
      <p>{advice}</p>
    </Callout>
  );
}

function Outcome({ run }: { run: Run }) {
  const merged = worktreeOf(run)?.merged;
  const finished = run.status !== "cancelled";
  const title = merged ? `Merged into ${merged.into}` : finished ? "Every task is completed" : "Cancelled";
  return (
    <Callout variant={finished ? "success" : "info"} role="status" title={title} actions={<ReviewButton run={run} />}>
      <p>
        <CodeSpans text={describeBranch(run)} />
      </p>
    </Callout>
  );
}

export const describeBranch = ({ branch, counts: { completed } }: Run) =>
  completed > 0 ? `\`${branch}\` holds the work of ${count(completed, "task")}.` : "No task was completed.";

export function ReviewButton({ run }: { run: Run }) {
  const review = useAction(() => reviewBranch(run));
  const merged = worktreeOf(run)?.merged;
  if (run.counts.completed === 0) return null;
  return (
    <Button small look={merged ? "plain" : "primary"} icon={GitMerge} disabled={review.running} onClick={review.run}>
      {review.running ? "Opening…" : merged ? "Review" : "Review and merge"}
    </Button>
  );
}
