import { useState } from "preact/hooks";
import type { Run } from "../api/generated";
import { StateMark } from "../components/StateMark";
import { runsWaiting } from "../inbox/waiting";
import styles from "../sidebar/Sidebar.module.css";
import { sessions } from "../state/store";
import { openRun, shownRun } from "./runs";
import { hasEnded, runStanding, taskTotal } from "./standing";

const USUALLY_LISTED = 3;

/** A project's runs, newest first. An older one that has ended is folded away. */
export function RunLinks({ runs }: { runs: Run[] }) {
  const [showAll, setShowAll] = useState(false);
  const short = runs.filter((run, at) => at < USUALLY_LISTED || !hasEnded(run) || run.id === shownRun.value);
  return (
    <>
      {(showAll ? runs : short).map((run) => (
        <RunLink key={run.id} run={run} />
      ))}
      {short.length < runs.length && (
        <button class={`${styles.link} ${styles.more}`} aria-expanded={showAll} onClick={() => setShowAll(!showAll)}>
          {showAll ? "Hide earlier runs" : "Show earlier runs"}
        </button>
      )}
    </>
  );
}

function RunLink({ run }: { run: Run }) {
  const standing = runStanding(run, sessions.value, runsWaiting.value.has(run.id));
  return (
    <button
      class={styles.link}
      aria-current={shownRun.value === run.id && "page"}
      data-attention={standing.state === "waiting" || undefined}
      title={`${run.title}\nRun: ${standing.label}`}
      onClick={() => openRun(run.id)}
    >
      <StateMark {...standing} />
      <span class="truncate grow">{run.title}</span>
      <small class="faint" style={{ flex: "none" }}>
        {run.status === "paused" || run.status === "cancelled" ? run.status : "run"} {run.counts.completed}/
        {taskTotal(run)}
      </small>
    </button>
  );
}
