import { agentName } from "../../agents/agents";
import type { Dispatch, Run } from "../../api/generated";
import { CodeSpans } from "../../components/CodeSpans";
import { StateMark } from "../../components/StateMark";
import { sessions } from "../../state/store";
import { isLive } from "../details";
import { Elapsed } from "../Elapsed";
import { nameOf } from "../handles";
import shared from "../Run.module.css";
import { describeSpent, totalSpent } from "../spending";
import { attemptStanding } from "../standing";
import { ChatButton, EndAttemptMenu } from "./AttemptActions";
import styles from "./Task.module.css";

export function Attempt({ run, attempt, number }: { run: Run; attempt: Dispatch; number: number }) {
  const { agent, sessionKey, summary, problem, createdAt, endedAt } = attempt;
  const standing = attemptStanding(attempt, run, sessions.value);
  const usage = isLive(attempt) && sessions.value.get(sessionKey ?? "")?.usage;
  return (
    <article class={styles.attempt} aria-label={`Attempt ${number}`}>
      <div class="row">
        <StateMark {...standing} />
        <h3 class="truncate grow">{standing.label}</h3>
        <small>Attempt {number}</small>
      </div>
      <small>
        {run.team && `${nameOf(attempt.to, run.id)} · `}
        {agent && `${agentName(agent)} · `}
        {endedAt ? <Elapsed millis={endedAt - createdAt} /> : <Elapsed since={createdAt} />}
        {describeSpent(totalSpent(attempt.spent, usage ? [usage] : [])).map((figure) => ` · ${figure}`)}
      </small>
      {summary && !problem?.message.includes(summary) && <p class={shared.text}>{summary}</p>}
      {problem && (
        <p class={shared.text} data-tone={attempt.status === "failed" ? "error" : "warning"}>
          <CodeSpans text={[problem.message, ...(isLive(attempt) ? problem.nextSteps : [])].join("\n")} />
        </p>
      )}
      <div class={styles.actions}>
        {sessionKey && <ChatButton sessionKey={sessionKey} />}
        {isLive(attempt) && <EndAttemptMenu attempt={attempt} />}
      </div>
    </article>
  );
}
