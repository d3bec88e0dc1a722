import { Archive as ArchiveIcon } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { call } from "../api/client";
import { Button } from "../components/Button";
import { Page } from "../components/Page";
import { Empty, Failed, Loading } from "../components/Placeholder";
import { Rows } from "../components/Rows";
import { useLoad } from "../components/useLoad";
import { bytes, count } from "../format/format";
import { generation, onEvents } from "../state/store";
import { reportFailure, showToast } from "../toasts/toasts";
import { loadWorktrees, worktrees, worktreesProblem } from "../worktrees/worktrees";
import { ArchiveRow } from "./ArchiveRow";
import { archiveEntries } from "./entries";

const ROWS_AT_A_TIME = 50;

export function Archive() {
  const sessions = useLoad(() => call("sessions.list", { archived: true }), [generation.value]);
  const usage = useLoad(() => call("worktrees.usage", {}), [generation.value]);
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  const [cleaning, setCleaning] = useState(false);

  useEffect(
    () =>
      onEvents((events) => {
        const listed = (key: string) => sessions.value?.sessions.some((session) => session.key === key);
        const moved = events.some(
          ({ event, data }) =>
            event === "session.changed" &&
            !data.session.loopId &&
            (data.session.archivedAt || listed(data.session.key)),
        );
        if (moved) sessions.reload();
        if (events.some(({ event }) => event.startsWith("worktree."))) usage.reload();
      }),
    [sessions.value],
  );

  async function cleanUp() {
    setCleaning(true);
    await call("worktrees.gc", {}).then(({ removed, orphansDeleted, snapshotsPruned }) => {
      const done = [
        removed.length && `Archived ${count(removed.length, "unused worktree")}.`,
        orphansDeleted && `Cleared ${count(orphansDeleted, "leftover")}.`,
        snapshotsPruned && `Pruned ${count(snapshotsPruned, "snapshot")}.`,
      ];
      showToast({
        title: "Cleaned up",
        variant: "success",
        lines: [done.filter(Boolean).join(" ") || "Nothing needed removing."],
      });
    }, reportFailure("Could not clean up"));
    setCleaning(false);
    usage.reload();
  }

  const problem = sessions.problem ?? worktreesProblem.value;
  const entries =
    sessions.value && worktrees.value && archiveEntries(sessions.value.sessions, worktrees.value.values());
  const sizes = new Map(usage.value?.archives.map((size) => [size.id, size]));
  const total = [...sizes.values()].reduce((sum, size) => sum + size.bytes, 0);
  const disk = usage.value ? ` · ${bytes(total)} on disk` : "";
  return (
    <Page
      title="Archive"
      summary={entries?.length ? count(entries.length, "item") + disk : undefined}
      actions={
        <Button disabled={cleaning} title="Frees disk space, and keeps all unmerged work" onClick={cleanUp}>
          {cleaning ? "Cleaning up…" : "Clean up"}
        </Button>
      }
    >
      {problem && (
        <Failed
          title="Could not load the archive"
          problem={problem}
          retry={() => (sessions.reload(), loadWorktrees())}
        />
      )}
      {usage.problem && <Failed title="Could not measure the disk use" problem={usage.problem} retry={usage.reload} />}
      {!entries && !problem && <Loading>Loading the archive…</Loading>}
      {entries?.length === 0 && (
        <Empty icon={ArchiveIcon} title="Nothing is archived">
          A session that you delete comes here with its worktree, exactly as it was, ready to restore.
        </Empty>
      )}
      {entries && entries.length > 0 && (
        <Rows>
          {entries.slice(0, shown).map((entry) => (
            <ArchiveRow key={entry.key} entry={entry} size={sizes.get(entry.worktree?.id ?? "")} />
          ))}
        </Rows>
      )}
      {entries && entries.length > shown && <Button onClick={() => setShown(shown + ROWS_AT_A_TIME)}>Show more</Button>}
    </Page>
  );
}
