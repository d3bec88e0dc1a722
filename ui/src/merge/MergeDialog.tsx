import { Archive, GitBranch, GitMerge } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { MergeStrategy, WorktreeId } from "../api/generated";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { Dialog } from "../components/Dialog";
import { choices, Menu } from "../components/Menu";
import { Failed, Loading } from "../components/Placeholder";
import { useLoad } from "../components/useLoad";
import { TrustDialog } from "../projects/TrustDialog";
import { useProjectDetails } from "../projects/useProjectDetails";
import { isAtWork } from "../loops/loops";
import { deleteSession } from "../session/actions";
import { KEYS } from "../shortcuts/keys";
import { useShortcuts } from "../shortcuts/useShortcuts";
import { sessionsIn, worktrees } from "../worktrees/worktrees";
import { LastMerge } from "./LastMerge";
import styles from "./Merge.module.css";
import { MergeFiles } from "./MergeFiles";
import { MergeFailure, MergeProgress } from "./MergeProgress";
import { forgetMerge, merges, startMerge } from "./merges";

const STRATEGIES: Record<MergeStrategy, { label: string; detail: string }> = {
  merge: { label: "Merge commit", detail: "Keeps every commit as it is" },
  squash: { label: "Squash", detail: "Adds all the work as one commit" },
  rebase: { label: "Rebase", detail: "Replays the commits on top of the target" },
};

export function MergeDialog({ id, title, onClose }: { id: WorktreeId; title: string; onClose(): void }) {
  const worktree = worktrees.value?.get(id);
  const merge = merges.value.get(id);
  const running = merge?.state === "running";
  const [into, setInto] = useState<string>();
  const [strategy, setStrategy] = useState<MergeStrategy>("merge");
  const [message, setMessage] = useState(title);
  const [check, setCheck] = useState(true);
  const [trusting, setTrusting] = useState(false);
  const agentAtWork = sessionsIn(id).some(isAtWork);
  const owner = sessionsIn(id).find(({ key }) => key === worktree?.ownerId);
  const project = useProjectDetails(worktree?.repoRoot).value;
  const preview = useLoad(
    () => (running ? undefined : call("worktrees.previewMerge", { id, into })),
    [id, into, running, agentAtWork, worktree?.merged?.commit],
  );

  const ready =
    preview.value && (preview.value.files.length > 0 || preview.value.commits > 0) ? preview.value : undefined;
  const justMerged = merge?.state === "ended" && merge.outcome.status === "merged";
  const offered = justMerged ? undefined : ready;
  function start() {
    if (offered && !trusting)
      void startMerge({ id, into, strategy, check: check && undefined, message: message.trim() || undefined }, title);
  }
  function close() {
    forgetMerge(id);
    onClose();
  }
  useShortcuts([[KEYS.confirm, start]], { inDialog: true });

  const target = into ?? preview.value?.into;
  const targets = (project?.branches ?? [])
    .filter((branch) => branch !== worktree?.branch)
    .map((branch) => ({ label: branch, checked: branch === target, run: () => setInto(branch) }));

  const footer = (
    <>
      {!running && !justMerged && (
        <Menu label="Target branch" look="plain" icon={GitBranch} value={`into ${target ?? "…"}`} items={targets} />
      )}
      {offered && (
        <Menu
          label="Strategy"
          look="plain"
          value={STRATEGIES[strategy].label}
          items={choices(STRATEGIES, strategy, setStrategy)}
        />
      )}
      <span class="grow" />
      <Button onClick={close}>{running ? "Continue in the background" : offered ? "Cancel" : "Close"}</Button>
      {justMerged && owner && (
        <Button look="primary" icon={Archive} onClick={() => (close(), deleteSession(owner))}>
          Archive the session
        </Button>
      )}
      {offered && (
        <Button look="primary" icon={GitMerge} title={KEYS.confirm.label} onClick={start}>
          Merge
        </Button>
      )}
    </>
  );

  return (
    <>
      <Dialog title={`Merge “${title}”`} footer={footer} onClose={close}>
        {running && <MergeProgress {...merge} />}
        {merge && !running && (
          <MergeFailure merge={merge} worktree={worktree} onTrust={() => setTrusting(true)} onHandOver={close} />
        )}
        {worktree && !running && <LastMerge worktree={worktree} />}
        {preview.problem && (
          <Failed title="Could not list the changes" problem={preview.problem} retry={preview.reload} />
        )}
        {!running && !preview.value && !preview.problem && <Loading>Looking for changes…</Loading>}
        {preview.value && !ready && !justMerged && (
          <p>There is nothing to merge: {target} already has all of this work.</p>
        )}
        {offered && agentAtWork && (
          <Callout variant="warning" title="The agent is still at work">
            <p>A merge now takes its files as they are, finished or not.</p>
          </Callout>
        )}
        {offered && <MergeFiles preview={offered} />}
        {offered && (strategy === "squash" || offered.files.some((file) => file.uncommitted)) && (
          <label class={styles.message}>
            Commit message
            <input value={message} onInput={(event) => setMessage(event.currentTarget.value)} />
          </label>
        )}
        {offered?.check && (
          <label class={`${styles.check} row`}>
            <input type="checkbox" checked={check} onChange={() => setCheck(!check)} />
            <span class="truncate" title={offered.check}>
              Merge only if <code>{offered.check}</code> passes on the result
            </span>
          </label>
        )}
      </Dialog>
      {trusting && worktree && (
        <TrustDialog cwd={worktree.repoRoot} onClose={() => (setTrusting(false), forgetMerge(id))} />
      )}
    </>
  );
}
