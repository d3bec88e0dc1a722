import { useState } from "preact/hooks";
import { call } from "../../api/client";
import type { Iteration, Loop, Session } from "../../api/generated";
import { Button } from "../../components/Button";
import { Output } from "../../components/Output";
import { Centered, Failed, Loading } from "../../components/Placeholder";
import { useLoad } from "../../components/useLoad";
import { dateAndTime } from "../../format/format";
import { describeSpent, duration } from "../../runs/spending";
import { Excerpt } from "./Excerpt";
import { FindingsView } from "./FindingsView";
import styles from "./History.module.css";

type View = "Result" | "Transcript" | "Verifier" | "Task";

interface Props {
  loop: Loop;
  session: Session;
  prompt: string;
  iteration: Iteration;
  previous?: Iteration;
}

export function IterationView({ loop, session, prompt, iteration, previous }: Props) {
  const { number, startedAt, endedAt, spent } = iteration;
  const [chosen, choose] = useState<View>("Result");
  const { value, problem, reload } = useLoad(() => call("loops.iteration", { id: loop.id, number }), [iteration]);
  const verifier = value?.findings.verdict?.sessionKey;
  const views: View[] = ["Result", "Transcript", ...(verifier ? (["Verifier"] as const) : []), "Task"];
  const view = views.includes(chosen) ? chosen : "Result";
  const figures = [...(endedAt ? [duration(endedAt - startedAt)] : []), ...describeSpent(spent)];
  // An iteration is counted once its message is accepted, so its transcript starts where the one before it ended.
  const after = previous?.endedAt ?? loop.createdAt - 1;

  return (
    <section class={styles.iteration} aria-label={`Iteration ${number}`}>
      <header class="row">
        <h3 title={`Started ${dateAndTime(startedAt)}`}>Iteration {number}</h3>
        <small class="truncate grow">{figures.join(" · ")}</small>
        <div class={styles.views}>
          {views.map((each) => (
            <Button key={each} small look="quiet" aria-pressed={each === view} onClick={() => choose(each)}>
              {each}
            </Button>
          ))}
        </div>
      </header>
      {view === "Transcript" && (
        <Excerpt sessionKey={iteration.sessionKey} parent={session} after={after} until={endedAt} />
      )}
      {view === "Verifier" && verifier && <Excerpt sessionKey={verifier} parent={session} after={0} />}
      {view === "Task" && (
        <div class={styles.findings}>
          <Output text={prompt} label="The loop's task" />
        </div>
      )}
      {view === "Result" &&
        (value ? (
          <FindingsView key={number} loop={loop} cwd={session.spawnedCwd} {...value} />
        ) : (
          <Centered>
            {problem ? (
              <Failed title="Could not load the iteration" problem={problem} retry={reload} />
            ) : (
              <Loading>Loading the iteration…</Loading>
            )}
          </Centered>
        ))}
    </section>
  );
}
