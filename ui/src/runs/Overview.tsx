import { agentName } from "../agents/agents";
import { Section } from "../components/Page";
import { dateAndTime, tokens } from "../format/format";
import { Decisions } from "./Decisions";
import styles from "./Run.module.css";
import type { RunProps } from "./RunView";
import { duration } from "./spending";

/** The side panel while no task is selected. */
export function Overview({ run: { objective, schedule, createdAt }, details }: RunProps) {
  return (
    <aside class={styles.panel} aria-label="About the run">
      <Section title="Objective">
        <p class={styles.text}>{objective}</p>
      </Section>
      <dl class={styles.facts}>
        <dt>Created</dt>
        <dd>{dateAndTime(createdAt)}</dd>
        {schedule && (
          <>
            <dt>Agent</dt>
            <dd>{[agentName(schedule.agent), schedule.model].filter(Boolean).join(", ")}</dd>
            <dt>Workers</dt>
            <dd>{schedule.maxParallel} at once</dd>
            <dt>Budget</dt>
            <dd>
              {duration(schedule.maxMinutes * 60_000)}
              {schedule.maxTokens ? `, ${tokens(schedule.maxTokens)} tokens` : ""}
            </dd>
          </>
        )}
      </dl>
      <Decisions gates={details.gates} />
    </aside>
  );
}
