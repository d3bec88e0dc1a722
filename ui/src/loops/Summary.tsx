import type { Loop } from "../api/generated";
import { StateMark } from "../components/StateMark";
import { dollars, tokens } from "../format/format";
import { Elapsed } from "../runs/Elapsed";
import { duration } from "../runs/spending";
import styles from "./Summary.module.css";
import { loopStanding } from "./wording";

/** A loop's count and status, and what it has used of each budget. */
export function Summary({ loop }: { loop: Loop }) {
  const { spent, maxTokens } = loop;
  const standing = loopStanding(loop);
  return (
    <div class={styles.summary}>
      <div class="row" role="status">
        <StateMark {...standing} />
        <h2>
          Loop {loop.iteration} of {loop.maxIterations}
        </h2>
        <span>{standing.label}</span>
        {loop.unverified && (
          <small title="It has no check and no verifier, so completion is the agent's word alone">Unverified</small>
        )}
      </div>
      <div class={styles.budget} role="group" aria-label="Budget">
        <span title="Time spent running">
          <Elapsed millis={loop.activeMs} since={loop.runningSince} /> of {duration(loop.maxMinutes * 60_000)}
        </span>
        {(spent.tokens > 0 || maxTokens) && (
          <span title="By the worker and the verifier">
            {tokens(spent.tokens)}
            {maxTokens && ` of ${tokens(maxTokens)}`} tokens
          </span>
        )}
        {spent.costUsd ? <span title="The cost that the agents report">{dollars(spent.costUsd)}</span> : null}
      </div>
    </div>
  );
}
