import {
  ArrowLeft,
  Bot,
  CircleStop,
  Copy,
  Folder,
  GitBranch,
  GitMerge,
  History,
  Pencil,
  Trash2,
  Users,
  X,
} from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { agentName } from "../agents/agents";
import type { Session, Worktree } from "../api/generated";
import { Button } from "../components/Button";
import { copyText } from "../components/clipboard";
import { lazy } from "../components/lazy";
import { Menu } from "../components/Menu";
import { focusPrompt } from "../composer/PromptBox";
import { folderName, shortRef } from "../format/format";
import { showLoopHistory } from "../loops/actions";
import { liveLoopOf, workerOf } from "../loops/loops";
import { openRun } from "../runs/runs";
import { isComposing, KEYS } from "../shortcuts/keys";
import { useShortcuts } from "../shortcuts/useShortcuts";
import { dialog } from "../state/view";
import { closeTab } from "../tabs/actions";
import { isLive } from "../teams/membership";
import { teamOfSession } from "../teams/teams";
import { TerminalButtons } from "../terminal/SessionTerminals";
import { worktrees } from "../worktrees/worktrees";
import { deleteSession, stopSession, updateSession } from "./actions";
import styles from "./SessionView.module.css";

const LeadDialog = lazy(() => import("../teams/start/LeadDialog").then((module) => module.LeadDialog));

export function SessionHeader({ session }: { session: Session }) {
  const { key, title } = session;
  const [renaming, setRenaming] = useState(false);
  const [leading, setLeading] = useState(false);
  const team = teamOfSession(session);
  const taken = Boolean(liveLoopOf(key) || (team && isLive(team)));
  const worktreeId = session.worktree?.id;
  const worktree = worktrees.value?.get(worktreeId ?? "");
  const rename = () => setRenaming(true);
  const merge = () => worktreeId && (dialog.value = { type: "merge", id: worktreeId, title });
  useShortcuts([
    [KEYS.rename, rename],
    [KEYS.merge, merge],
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
        <TerminalButtons session={session} />
        {worktreeId && (
          <Button small icon={GitMerge} title={`Merge (${KEYS.merge.label})`} onClick={merge}>
            Merge
          </Button>
        )}
        <Menu
          label="Session actions"
          items={[
            { label: "Rename", icon: Pencil, run: rename },
            { label: "Copy folder path", icon: Copy, run: () => copyText(session.spawnedCwd) },
            { label: "Loop history", icon: History, run: () => showLoopHistory(key) },
            { label: "Lead a team…", icon: Users, disabled: taken, run: () => setLeading(true) },
            { label: "Stop the agent", icon: CircleStop, run: () => stopSession(workerOf(session).key) },
            { label: "Close tab", icon: X, run: () => closeTab(key) },
            { label: "Delete session", icon: Trash2, run: () => deleteSession(session) },
          ]}
        />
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
