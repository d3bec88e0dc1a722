import { useState } from "preact/hooks";
import { agentName } from "../../agents/agents";
import type { IterationDetails, Loop } from "../../api/generated";
import { Button } from "../../components/Button";
import { Callout } from "../../components/Callout";
import { Output } from "../../components/Output";
import { Section } from "../../components/Page";
import { Diff } from "../../diff/Diff";
import { count } from "../../format/format";
import styles from "./History.module.css";

const FILES_AT_A_TIME = 10;

interface Props extends IterationDetails {
  loop: Loop;
  cwd: string;
}

export function FindingsView({ loop, cwd, iteration, findings }: Props) {
  const { lastWords, error, check, verdict, diffs, diffProblem } = findings;
  const [shown, setShown] = useState(FILES_AT_A_TIME);
  const surveyed = diffs.length > 0 || lastWords || (iteration.outcome && iteration.outcome !== "stopped");
  return (
    <div class={styles.findings}>
      {error && (
        <Callout variant="error" title="The turn ended in an error">
          <p>{error}</p>
        </Callout>
      )}
      {verdict && (
        <Section
          title={`Verdict of ${agentName(loop.verifier ?? "")}`}
          actions={<Mark passed={verdict.verified} words={["Verified", "Rejected"]} />}
        >
          <p class={styles.words}>{verdict.text || "It gave no reason."}</p>
        </Section>
      )}
      {check && (
        <Section title="Check" actions={<Mark passed={!check.failure} words={["Passed", "Failed"]} />}>
          <code class="truncate faint" title={loop.check}>
            {loop.check}
          </code>
          {check.failure && <p>{check.failure}</p>}
          {check.output.trim() && <Output text={check.output} label="The check's output" tail />}
        </Section>
      )}
      {lastWords && (
        <Section title="The agent’s last words">
          <p class={styles.words}>{lastWords}</p>
        </Section>
      )}
      <Section title="Changes" actions={iteration.files > 0 && <small>{count(iteration.files, "file")}</small>}>
        {diffs.slice(0, shown).map((diff) => (
          <Diff key={diff.path} diff={diff} cwd={cwd} />
        ))}
        {shown < diffs.length ? (
          <Button onClick={() => setShown(shown + FILES_AT_A_TIME)}>
            Show more ({count(diffs.length - shown, "file")} left)
          </Button>
        ) : (
          iteration.files > diffs.length && (
            <p class="faint">{count(iteration.files - diffs.length, "more file")} changed.</p>
          )
        )}
        {iteration.files === 0 && (
          <p class="faint">
            {diffProblem ??
              (surveyed
                ? "No file changed."
                : iteration.outcome
                  ? "The loop ended before they were recorded."
                  : "They are recorded when the turn ends.")}
          </p>
        )}
      </Section>
    </div>
  );
}

function Mark({ passed, words }: { passed: boolean; words: [passed: string, failed: string] }) {
  return (
    <span class={styles.mark} data-tone={passed ? "success" : "error"}>
      {words[passed ? 0 : 1]}
    </span>
  );
}
