import type { Usage } from "../api/generated";
import { dollars, tokens } from "../format/format";
import styles from "./UsageMeter.module.css";

const NEARLY_FULL = 85;

export function UsageMeter({ usage }: { usage: Usage }) {
  const { inputTokens, outputTokens, costUsd, contextTokens, contextWindow } = usage;
  const percent = contextTokens && contextWindow ? Math.round((100 * contextTokens) / contextWindow) : undefined;
  return (
    <div class={styles.usage}>
      {inputTokens + outputTokens > 0 && (
        <span title={`${tokens(inputTokens)} in, ${tokens(outputTokens)} out`}>
          {tokens(inputTokens + outputTokens)} tokens
        </span>
      )}
      {costUsd ? <span title="The cost that the agent reports">{dollars(costUsd)}</span> : null}
      {percent !== undefined && (
        <span
          data-full={percent >= NEARLY_FULL || undefined}
          title={`${tokens(contextTokens!)} of ${tokens(contextWindow!)} tokens`}
        >
          <i aria-hidden style={{ "--used": `${percent}%` }} />
          {percent || "<1"}% context
        </span>
      )}
    </div>
  );
}
