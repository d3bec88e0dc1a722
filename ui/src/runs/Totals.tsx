import { count } from "../format/format";
import { sessions } from "../state/store";
import { liveAttempts } from "./details";
import { Elapsed } from "./Elapsed";
import styles from "./Run.module.css";
import type { RunProps } from "./RunView";
import { describeSpent, totalSpent } from "./spending";
import { taskTotal } from "./standing";

export function Totals({ run, details }: RunProps) {
  const { completed, dispatched, failed } = run.counts;
  const total = taskTotal(run);
  const live = liveAttempts(details).flatMap(({ sessionKey }) => sessions.value.get(sessionKey ?? "")?.usage ?? []);
  const share = (amount: number) => ({ width: `${(100 * amount) / total}%` });
  return (
    <div class={styles.totals} role="group" aria-label="Totals">
      {run.status === "planning" || total === 0 ? (
        <span>{count(total, "task")}</span>
      ) : (
        <>
          <div class={styles.progress} aria-hidden>
            <i data-state="done" style={share(completed)} />
            <i data-state="working" style={share(dispatched)} />
            <i data-state="failed" style={share(failed)} />
          </div>
          <span>
            {completed} of {total} done
          </span>
        </>
      )}
      {run.schedule && (
        <span title="Time spent running">
          <Elapsed millis={run.activeMs} since={run.runningSince} />
        </span>
      )}
      {describeSpent(totalSpent(run.spent, live)).map((figure) => (
        <span title="What the workers' agents report">{figure}</span>
      ))}
    </div>
  );
}
