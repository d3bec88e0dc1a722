import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { WorktreeId } from "../api/generated";
import { Button } from "../components/Button";
import { ProblemCallout } from "../components/Callout";
import { Dialog } from "../components/Dialog";
import { useAction } from "../components/useAction";
import { useLoad } from "../components/useLoad";
import { shortRef } from "../format/format";
import { KEYS } from "../shortcuts/keys";
import { useShortcuts } from "../shortcuts/useShortcuts";
import { showToast } from "../toasts/toasts";
import styles from "./Merge.module.css";
import { MergeFiles } from "./MergeFiles";

const WORDS = {
  commit: { verb: "Commit", busy: "Committing…", field: "Commit message" },
  publish: { verb: "Open a pull request", busy: "Pushing…", field: "Title" },
  push: { verb: "Push", busy: "Pushing…", field: "Commit message" },
};

interface Props {
  id: WorktreeId;
  title: string;
  purpose: keyof typeof WORDS;
  onPublished(): void;
  onClose(): void;
}

/** It lists the files first, since new ones are committed too. */
export function CommitDialog({ id, title, purpose, onPublished, onClose }: Props) {
  const [message, setMessage] = useState(title);
  const [draft, setDraft] = useState(false);
  const preview = useLoad(() => call("worktrees.previewMerge", { id }), [id]).value;
  const files = preview?.files.filter(({ uncommitted }) => uncommitted || purpose !== "commit");
  const { verb, busy, field } = WORDS[purpose];
  const act = useAction(async () => {
    if (purpose === "commit") {
      const { commit } = await call("worktrees.commit", { id, message });
      showToast({
        title: commit ? `Committed ${shortRef(commit)}` : "There was nothing to commit",
        variant: "success",
      });
    } else {
      const { number } = await call("github.publish", { id, title: message, draft });
      showToast({ title: `Pushed to pull request #${number}`, variant: "success" });
      onPublished();
    }
    onClose();
  });
  useShortcuts([[KEYS.confirm, act.run]], { inDialog: true });

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" title={KEYS.confirm.label} disabled={act.running} onClick={act.run}>
        {act.running ? busy : verb}
      </Button>
    </>
  );
  return (
    <Dialog title={verb} footer={footer} onClose={onClose}>
      {act.problem && <ProblemCallout problem={act.problem} />}
      {preview &&
        files &&
        (files.length > 0 ? (
          <MergeFiles preview={{ ...preview, files, commits: purpose === "commit" ? 0 : preview.commits }} />
        ) : (
          <p>No file has changed.</p>
        ))}
      <label class={styles.message}>
        {field}
        <input value={message} onInput={(event) => setMessage(event.currentTarget.value)} />
      </label>
      {purpose === "publish" && (
        <label class={`${styles.check} row`}>
          <input type="checkbox" checked={draft} onChange={() => setDraft(!draft)} />
          As a draft
        </label>
      )}
    </Dialog>
  );
}
