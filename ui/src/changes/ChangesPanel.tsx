import { Columns2, FileCheck, FolderTree, Maximize2, Minimize2, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Session } from "../api/generated";
import { Button, IconButton } from "../components/Button";
import { Callout } from "../components/Callout";
import { Menu } from "../components/Menu";
import { Centered, Empty, Failed, Loading } from "../components/Placeholder";
import { Resizer } from "../components/Resizer";
import { useLoad } from "../components/useLoad";
import { LineCounts } from "../diff/LineCounts";
import { count, shortRef } from "../format/format";
import { panelWidth, splitDiffs, treeShown } from "../preferences/preferences";
import { useCommands } from "../shortcuts/commands";
import { openTab } from "../tabs/actions";
import { worktrees } from "../worktrees/worktrees";
import styles from "./Changes.module.css";
import { DiffList } from "./diff/DiffList";
import { FileTree } from "./FileTree";
import { Footer } from "./Footer";
import { panelWide, showChanges, spans, togglePanel, type Span } from "./panel";
import { collisionsOf } from "./summary";
import { useChanges } from "./useChanges";

const NAMED = 3;

const some = (names: string[]) =>
  names.slice(0, NAMED).join(", ") + (names.length > NAMED ? ` and ${names.length - NAMED} more` : "");

export function ChangesPanel({ session }: { session: Session }) {
  const span = spans.value.get(session.key) ?? {};
  const { changes, comments } = useChanges(session, span);
  const [wanted, setWanted] = useState<{ path: string }>();
  const { files = [], unread = [] } = changes.value ?? {};
  const wide = panelWide.value;
  const views = [
    { label: "File tree", icon: FolderTree, pressed: treeShown.value, run: () => (treeShown.value = !treeShown.value) },
    {
      label: "Split diff",
      icon: Columns2,
      pressed: splitDiffs.value,
      run: () => (splitDiffs.value = !splitDiffs.value),
    },
    {
      label: wide ? "Show the chat beside the changes" : "Widen the changes",
      icon: wide ? Minimize2 : Maximize2,
      run: () => (panelWide.value = !wide),
    },
  ];
  useCommands(views);

  return (
    <aside
      class={styles.panel}
      aria-label="Changes"
      data-wide={wide || undefined}
      style={{ flexBasis: `${panelWidth.width.value}px` }}
    >
      {!wide && <Resizer label="Changes width" size={panelWidth} edge="left" />}
      <header>
        <ScopeMenu session={session} span={span} />
        <span class={`${styles.fileCount} faint`}>{files.length > 0 && count(files.length, "file")}</span>
        <LineCounts diffs={files} />
        <span class="grow" />
        {views.map(({ label, icon, pressed, run }) => (
          <IconButton icon={icon} label={label} aria-pressed={pressed} onClick={run} />
        ))}
        <IconButton icon={X} label="Close the changes" onClick={togglePanel} />
      </header>
      <div class={styles.remarks}>
        {collisionsOf(session).map(({ other, files: shared }) => (
          <Callout
            key={other.key}
            variant="warning"
            role="status"
            title={`Conflicts with “${other.title}”`}
            actions={
              <Button small onClick={() => openTab(other.key)}>
                Open
              </Button>
            }
          >
            <p>{some(shared)}</p>
          </Callout>
        ))}
        {unread.length > 0 && (
          <Callout variant="info" title="Not shown: large files, submodules and packages">
            <p>{some(unread)}</p>
          </Callout>
        )}
      </div>
      <div class={styles.body}>
        {files.length > 1 && treeShown.value && <FileTree files={files} onChoose={(path) => setWanted({ path })} />}
        {files.length > 0 ? (
          <DiffList
            key={`${span.scope} ${span.runId}`}
            sessionKey={session.key}
            span={span}
            files={files}
            comments={comments}
            split={splitDiffs.value}
            wanted={wanted}
          />
        ) : (
          <Centered>
            {changes.problem ? (
              <Failed title="Could not list the changes" problem={changes.problem} retry={changes.reload} />
            ) : changes.value ? (
              <Empty icon={FileCheck} title="No changes">
                {span.scope === "turn" ? "This turn changed no file." : "Edits show here as they are made."}
              </Empty>
            ) : (
              <Loading>Looking for changes…</Loading>
            )}
          </Centered>
        )}
      </div>
      <Footer session={session} comments={comments} />
    </aside>
  );
}

function ScopeMenu({ session: { key, worktree, status, updatedAt }, span }: { session: Session; span: Span }) {
  const turns =
    useLoad(() => call("chat.checkpoints", { sessionKey: key }), [key, status, updatedAt]).value?.turns ?? [];
  const base = worktrees.value?.get(worktree?.id ?? "")?.baseRef;
  const choice = (label: string, own: Span, heading?: string) => ({
    label,
    heading,
    checked: own.scope === span.scope && own.runId === span.runId,
    run: () => showChanges(key, own),
  });
  const items = [
    ...(base
      ? [choice(`Against ${shortRef(base)}`, {}), choice("Uncommitted", { scope: "uncommitted" })]
      : [choice("All changes", {})]),
    choice("Latest turn", { scope: "turn" }),
    ...turns.toReversed().map(({ runId, gist }) => choice(gist || "Images", { scope: "turn", runId }, "One turn")),
  ];
  return <Menu label="Scope" value={items.find(({ checked }) => checked)?.label ?? "One turn"} items={items} />;
}
