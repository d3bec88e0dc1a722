import { RotateCcw } from "lucide-preact";
import type { Run, Team, Variant } from "../api/generated";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { CodeSpans } from "../components/CodeSpans";
import { timeOfDay } from "../format/format";
import { worktreeOf } from "../runs/actions";
import styles from "../runs/Run.module.css";
import { describeBranch, ReviewButton, RunCards } from "../runs/RunNews";
import { approvals } from "../state/store";
import { startAgain } from "./actions";
import { isLive, memberAt } from "./membership";
import type { TeamProps } from "./TeamView";

/** Why the team stands as it does, and its share of the inbox. Beside the chats, approvals are in those. */
export function TeamNews({ team, run, besideChats }: TeamProps & { besideChats: boolean }) {
  const asked = besideChats ? [] : approvals.value.filter(({ sessionKey }) => memberAt(team, sessionKey));
  return (
    <div class={styles.news}>
      {team.status === "finished" ? <Outcome team={team} run={run} /> : <Holdup team={team} run={run} />}
      {isLive(team) && <RunCards run={run} approvals={asked} />}
    </div>
  );
}

type Props = { team: Team; run: Run };

function Holdup({ team, run }: Props) {
  const { status, reason = "", stopBy } = team;
  const news = (variant: Variant, title: string, ...sentences: string[]) => (
    <Callout variant={variant} role="status" title={title}>
      <p>
        <CodeSpans text={sentences.join(" ")} />
      </p>
    </Callout>
  );
  if (status === "orphaned")
    return news("warning", "The team has no lead", reason, "Resume the team to give it a new one.");
  if (status === "shutdown_requested") {
    const deadline = stopBy ? `Members that are still working at ${timeOfDay(stopBy)} are stopped.` : "";
    return news("info", "Winding down", reason, deadline);
  }
  if (run.status === "paused")
    return news("warning", "Paused", run.pause?.message ?? "", "No member starts a turn until you resume the team.");
  if (team.needsUser)
    return news("warning", "Nobody is working", "The lead has not reported. Write to it, or stop the team.");
  return null;
}

function Outcome({ team: { ending, reason, summary }, run }: Props) {
  const merged = worktreeOf(run)?.merged;
  const variant = ending === "done" ? "success" : ending === "shutdown" ? "info" : "warning";
  const title = merged ? `Merged into ${merged.into}` : (reason?.replace(/\.$/, "") ?? "Finished");
  return (
    <Callout variant={variant} role="status" title={title} actions={<ReviewButton run={run} />}>
      {summary && <p>{summary}</p>}
      <p>
        <CodeSpans text={describeBranch(run)} />
      </p>
    </Callout>
  );
}

export function Failure({ team, run }: Props) {
  const again = (
    <Button
      small
      icon={RotateCcw}
      title="Puts the objective in the new-session box"
      onClick={() => startAgain(team, run)}
    >
      Try again…
    </Button>
  );
  return (
    <Callout variant="error" role="alert" title="The team did not start" actions={again}>
      <p>
        <CodeSpans text={team.reason?.trim() ?? ""} />
      </p>
    </Callout>
  );
}
