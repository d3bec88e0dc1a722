import { ArchiveRestore, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { ArchiveSize, Worktree } from "../api/generated";
import { Button, IconButton } from "../components/Button";
import { Callout, ProblemCallout } from "../components/Callout";
import { CodeSpans } from "../components/CodeSpans";
import { Dialog } from "../components/Dialog";
import { Row } from "../components/Rows";
import { useAction } from "../components/useAction";
import { bytes, dateAndTime } from "../format/format";
import { restoreSession } from "../session/actions";
import { reportFailure, showToast } from "../toasts/toasts";
import styles from "./Archive.module.css";
import type { Entry } from "./entries";

export function ArchiveRow({ entry, size }: { entry: Entry; size?: ArchiveSize }) {
  const { title, project, archivedAt, session, worktree } = entry;
  const [purging, setPurging] = useState(false);
  const restore = useAction(() => (session ? restoreSession(session.key) : restoreWorktree(worktree!)));
  const note = worktree ? !worktree.removedAt && "Worktree left in place" : session?.worktree && "Conversation only";
  return (
    <Row
      name={<div class="truncate">{title}</div>}
      detail={
        <div class="truncate">{[project, worktree?.branch, dateAndTime(archivedAt)].filter(Boolean).join(" · ")}</div>
      }
    >
      {note && <span class={styles.note}>{note}</span>}
      {size?.unique && <span class={styles.unmerged}>Unmerged work</span>}
      {size && <span class={styles.size}>{bytes(size.bytes)}</span>}
      <Button icon={ArchiveRestore} aria-label={`Restore ${title}`} disabled={restore.running} onClick={restore.run}>
        {restore.running ? "Restoring…" : "Restore"}
      </Button>
      <IconButton
        icon={Trash2}
        label={`Purge the worktree of ${title}`}
        disabled={!worktree?.removedAt}
        onClick={() => setPurging(true)}
      />
      {purging && worktree && (
        <PurgeDialog entry={entry} worktree={worktree} size={size} onClose={() => setPurging(false)} />
      )}
    </Row>
  );
}

function restoreWorktree({ id }: Worktree) {
  return call("worktrees.restore", { id }).then(
    ({ name, path }) => showToast({ title: `Restored ${name}`, variant: "success", lines: [`It is at \`${path}\`.`] }),
    reportFailure("Could not restore the worktree"),
  );
}

function PurgeDialog({
  entry,
  worktree,
  size,
  onClose,
}: {
  entry: Entry;
  worktree: Worktree;
  size?: ArchiveSize;
  onClose(): void;
}) {
  const purge = useAction(() => call("worktrees.purge", { id: worktree.id }).then(onClose));
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="danger" disabled={purge.running} onClick={purge.run}>
        {purge.running ? "Purging…" : "Purge for good"}
      </Button>
    </>
  );
  return (
    <Dialog title={`Purge the worktree of “${entry.title}”?`} footer={footer} onClose={onClose}>
      <p>
        <CodeSpans
          text={`This destroys its archived files, and the branch \`${worktree.branch}\` if Coppice made it. It cannot be undone.`}
        />
        {entry.session && " The conversation stays."}
      </p>
      {size?.unique && (
        <Callout variant="warning" title="It holds work that exists nowhere else">
          <p>Its uncommitted files or unmerged commits will be lost.</p>
        </Callout>
      )}
      {purge.problem && <ProblemCallout title="Could not purge it" problem={purge.problem} />}
    </Dialog>
  );
}
