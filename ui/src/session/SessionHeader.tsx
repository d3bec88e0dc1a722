import { ArrowLeft, Bot, Columns3, FileDiff, Folder, GitBranch, GitMerge, Pencil, Users, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { agentName } from "../agents/agents";
import type { Session, Worktree } from "../api/generated";
import { panelShown, togglePanel } from "../changes/panel";
import { totals } from "../changes/summary";
import { openComparison } from "../compare/start";
import { Button, IconButton } from "../components/Button";
import { lazy } from "../components/lazy";
import { Menu } from "../components/Menu";
import { focusPrompt } from "../composer/PromptBox";
import { LineCounts } from "../diff/LineCounts";
import { folderName, shortRef } from "../format/format";
import { liveLoopOf } from "../loops/loops";
import { besideKey } from "../preferences/preferences";
import { openRun } from "../runs/runs";
import { useCommands } from "../shortcuts/commands";
import { isComposing, KEYS } from "../shortcuts/keys";
import { sessions } from "../state/store";
import { dialog } from "../state/view";
import { isLive } from "../teams/membership";
import { teamOfSession } from "../teams/teams";
import { TerminalButtons } from "../terminal/SessionTerminals";
import { worktrees } from "../worktrees/worktrees";
import { updateSession } from "./actions";
import { sessionCommands } from "./sessionCommands";
import styles from "./SessionView.module.css";

const LeadDialog = lazy(() => import("../teams/start/LeadDialog").then((module) => module.LeadDialog));

export function SessionHeader({ session, beside }: { session: Session; beside: boolean }) {
  const { key, title } = session;
  const [renaming, setRenaming] = useState(false);
  const [leading, setLeading] = useState(false);
  const team = teamOfSession(session);
  const taken = Boolean(liveLoopOf(key) || (team && isLive(team)));
  const worktreeId = session.worktree?.id;
  const worktree = worktrees.value?.get(worktreeId ?? "");
  const rename = () => setRenaming(true);
  const merge = () => worktreeId && (dialog.value = { type: "merge", id: worktreeId, title });
  const changed = totals.value.get(key);
  const counts = changed && changed.added + changed.removed > 0 && !panelShown.value && (
    <LineCounts diffs={[changed]} />
  );
  const { comparison } = session;
  const hasRivals =
    comparison && [...sessions.value.values()].some((other) => other.comparison === comparison && other.key !== key);
  const items = [
    { label: "Rename", icon: Pencil, keys: KEYS.rename, run: rename },
    { label: "Lead a team…", icon: Users, disabled: taken, run: () => setLeading(true) },
    ...sessionCommands(session),
  ];
  useCommands([
    { label: "Changes", icon: FileDiff, keys: KEYS.changes, run: togglePanel },
    { label: "Merge…", icon: GitMerge, keys: KEYS.merge, disabled: !worktreeId, run: merge },
    ...items,
  ]);

  return (
    <header class={styles.header}>
      {renaming ? (
        <TitleField session={session} onDone={() => setRenaming(false)} />
      ) : (
        <h1 class="truncate" title={title} onDblClick={rename}>
          {title}
        </h1>
      )}
      <Place session={session} worktree={worktree} />
      <div class={styles.actions}>
        <span class={styles.agent} title="Agent">
          <Bot />
          {agentName(session.agentId)}
        </span>
        {team && (
          <Button small look="quiet" icon={Users} title="Show its team" onClick={() => openRun(team.run)}>
            Team
          </Button>
        )}
        {hasRivals && (
          <Button small look="quiet" icon={Columns3} onClick={() => openComparison(comparison)}>
            Compare
          </Button>
        )}
        <TerminalButtons session={session} />
        <Button
          small
          look="quiet"
          icon={FileDiff}
          aria-label={counts ? undefined : "Changes"}
          title={`Changes (${KEYS.changes.label})`}
          aria-pressed={panelShown.value}
          onClick={togglePanel}
        >
          {counts && (
            <>
              <span class="unseen">Changes</span>
              {counts}
            </>
          )}
        </Button>
        {worktreeId && !panelShown.value && (
          <Button small icon={GitMerge} title={`Merge (${KEYS.merge.label})`} onClick={merge}>
            Merge
          </Button>
        )}
        <Menu label="Session actions" items={items} />
        {beside && <IconButton icon={X} label="Close the second chat" onClick={() => (besideKey.value = "")} />}
      </div>
      {leading && <LeadDialog session={session} onClose={() => setLeading(false)} />}
    </header>
  );
}

function Place({ session, worktree }: { session: Session; worktree?: Worktree }) {
  const branch = worktree?.branch ?? session.worktree?.branch;
  const port = worktree?.port ? `\nCOPPICE_PORT=${worktree.port}` : "";
  return (
    <div class={styles.place} title={session.spawnedCwd + port}>
      {branch ? <GitBranch /> : <Folder />}
      <span class="truncate">{branch ?? folderName(session.spawnedCwd)}</span>
      {worktree && (
        <>
          <ArrowLeft role="img" aria-label="from" />
          <span class="truncate">{shortRef(worktree.baseRef)}</span>
        </>
      )}
    </div>
  );
}

function TitleField({ session, onDone }: { session: Session; onDone(): void }) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    field.current!.value = session.title;
    field.current!.focus();
    field.current!.select();
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    if (event.key === "Escape") field.current!.value = "";
    focusPrompt();
  }

  function save() {
    const title = field.current?.value.trim();
    if (title && title !== session.title) void updateSession({ key: session.key, title });
    onDone();
  }

  return <input ref={field} aria-label="Session title" onKeyDown={onKeyDown} onBlur={save} />;
}
