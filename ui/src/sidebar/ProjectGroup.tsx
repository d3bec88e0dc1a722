import { useComputed } from "@preact/signals";
import { GitCompareArrows, Plus, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Session } from "../api/generated";
import { collisionsOf, totals } from "../changes/summary";
import { IconButton } from "../components/Button";
import { lazy } from "../components/lazy";
import { StateMark } from "../components/StateMark";
import { LineCounts } from "../diff/LineCounts";
import { chooseProject } from "../newSession/picks";
import type { Standing } from "../runs/standing";
import { deleteSession } from "../session/actions";
import { needsUser, stateOf } from "../session/attention";
import { selectedKey } from "../state/store";
import { page } from "../state/view";
import { openTab } from "../tabs/actions";
import { shortList, type Group } from "./groups";
import styles from "./Sidebar.module.css";

const RunLinks = lazy(() => import("../runs/RunLinks").then((module) => module.RunLinks));

export function ProjectGroup({ root, name, sessions, runs }: Group) {
  const [showAll, setShowAll] = useState(false);
  const short = shortList(sessions, selectedKey.value);
  function startHere() {
    chooseProject(root);
    openTab();
  }
  return (
    <section class={styles.group} aria-label={name}>
      <div class={styles.entry}>
        <h2 class="truncate" title={root}>
          {name}
        </h2>
        <IconButton small icon={Plus} label={`New session in ${name}`} onClick={startHere} />
      </div>
      {runs.length > 0 && <RunLinks runs={runs} />}
      {(showAll ? sessions : short).map((session) => (
        <SessionLink key={session.key} session={session} />
      ))}
      {short.length < sessions.length && (
        <button class={`${styles.link} ${styles.more}`} aria-expanded={showAll} onClick={() => setShowAll(!showAll)}>
          {showAll ? "Show fewer" : `Show ${sessions.length - short.length} more`}
        </button>
      )}
    </section>
  );
}

interface LinkProps {
  session: Session;
  /** With `children`, how a team shows its member. */
  standing?: Standing;
  children?: ComponentChildren;
}

export function SessionLink({ session, standing, children }: LinkProps) {
  const current = useComputed(() => !page.value && selectedKey.value === session.key).value;
  const changed = totals.value.get(session.key);
  const rivals = collisionsOf(session).map(({ other }) => `“${other.title}”`);
  const conflict = rivals.length > 0 && `Conflicts with ${rivals.join(", ")}`;
  return (
    <div class={styles.entry}>
      <button
        class={styles.link}
        aria-current={current && "page"}
        data-attention={needsUser(session) || undefined}
        title={conflict ? `${session.title}\n${conflict}` : session.title}
        onClick={() => openTab(session.key)}
      >
        <StateMark state={stateOf(session)} {...standing} />
        {children ?? <span class="truncate grow">{session.title}</span>}
        {conflict && <GitCompareArrows class={styles.collision} role="img" aria-label={conflict} />}
        {changed && <LineCounts diffs={[changed]} />}
      </button>
      <IconButton
        small
        icon={Trash2}
        label={`Delete ${session.title}`}
        tabIndex={-1}
        onClick={() => deleteSession(session)}
      />
    </div>
  );
}
