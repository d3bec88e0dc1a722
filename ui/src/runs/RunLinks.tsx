import { useState } from "preact/hooks";
import type { Run } from "../api/generated";
import { StateMark } from "../components/StateMark";
import { runsWaiting } from "../inbox/waiting";
import styles from "../sidebar/Sidebar.module.css";
import { sessions } from "../state/store";
import { isUnfolded, MemberLinks } from "../teams/MemberLinks";
import { teamStanding } from "../teams/standing";
import { teamOfRun } from "../teams/teams";
import { openRun, shownRun } from "./runs";
import { hasEnded, runStanding, taskTotal } from "./standing";

const USUALLY_LISTED = 3;

/** A project's runs, newest first. An older one that has ended is folded away. */
export function RunLinks({ runs }: { runs: Run[] }) {
  const [showAll, setShowAll] = useState(false);
  const short = runs.filter((run, at) => {
    const team = teamOfRun(run);
    return at < USUALLY_LISTED || !hasEnded(run) || run.id === shownRun.value || (team && isUnfolded(team, run));
  });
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
  const team = teamOfRun(run);
  const waiting = runsWaiting.value.has(run.id);
  const standing = team ? teamStanding(team, run, sessions.value, waiting) : runStanding(run, sessions.value, waiting);
  const kind = run.team ? "team" : "run";
  const note = run.status === "paused" || (run.status === "cancelled" && !run.team) ? run.status : kind;
  return (
    <>
      <button
        class={styles.link}
        aria-current={shownRun.value === run.id && "page"}
        data-attention={standing.state === "waiting" || undefined}
        title={`${run.title}\n${run.team ? "Team" : "Run"}: ${standing.label}`}
        onClick={() => openRun(run.id)}
      >
        <StateMark {...standing} />
        <span class="truncate grow">{run.title}</span>
        <small class="faint" style={{ flex: "none" }}>
          {note} {run.counts.completed}/{taskTotal(run)}
        </small>
      </button>
      {team && <MemberLinks team={team} run={run} />}
    </>
  );
}
