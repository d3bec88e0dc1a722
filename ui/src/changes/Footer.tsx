import {
  ArrowDownToLine,
  ChevronDown,
  ChevronRight,
  GitCommitHorizontal,
  GitMerge,
  GitPullRequest,
  ScanEye,
  X,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { call, callInOrder } from "../api/client";
import type { Comment, Session } from "../api/generated";
import { chatOf } from "../chat/chats";
import { Button, IconButton } from "../components/Button";
import { ProblemCallout } from "../components/Callout";
import { Menu } from "../components/Menu";
import { useAction } from "../components/useAction";
import { count } from "../format/format";
import { PullStatus, usePull } from "../github/PullStatus";
import { CommitDialog } from "../merge/CommitDialog";
import { updateFromBase } from "../merge/upkeep";
import { agentChoices } from "../runs/agentChoices";
import { useCommands } from "../shortcuts/commands";
import { KEYS } from "../shortcuts/keys";
import { ask, dialog } from "../state/view";
import { reportFailure } from "../toasts/toasts";
import styles from "./Changes.module.css";
import { removeComment } from "./Comments";
import { panelWide } from "./panel";

export function Footer({ session, comments }: { session: Session; comments: readonly Comment[] }) {
  const { key: sessionKey, title, worktree } = session;
  const [committing, setCommitting] = useState<"commit" | "publish">();
  const pull = usePull(worktree?.id);
  const isOpen = pull.value?.state === "open" || pull.value?.state === "draft";
  const review = (agentId: string) =>
    call("changes.review", { sessionKey, agentId, select: true }).catch(reportFailure("Could not start the review"));
  const chooseReviewer = () =>
    ask("Review with", "No agent is installed.", () => agentChoices((id) => ((panelWide.value = false), review(id))));
  const upkeep = !worktree
    ? []
    : [
        { label: "Commit…", icon: GitCommitHorizontal, run: () => setCommitting("commit") },
        { label: "Update from the base", icon: ArrowDownToLine, run: () => updateFromBase(worktree.id) },
        {
          label: isOpen ? "Push to the pull request…" : "Open a pull request…",
          icon: GitPullRequest,
          run: () => setCommitting("publish"),
        },
      ];
  useCommands([{ label: "Review with…", icon: ScanEye, run: chooseReviewer }, ...upkeep]);

  return (
    <footer class={styles.footer}>
      {comments.length > 0 && <Unsent session={session} comments={comments} />}
      {pull.value && <PullStatus pull={pull.value} onRefresh={pull.reload} />}
      <div class="row">
        <Button look="quiet" icon={ScanEye} onClick={chooseReviewer}>
          Review with…
        </Button>
        <span class="grow" />
        {worktree && (
          <>
            <Menu label="Commit, update or publish" look="plain" value="Git" items={upkeep} />
            <Button
              look={comments.length > 0 ? "plain" : "primary"}
              icon={GitMerge}
              title={KEYS.merge.label}
              onClick={() => (dialog.value = { type: "merge", id: worktree.id, title })}
            >
              Merge
            </Button>
          </>
        )}
      </div>
      {committing && worktree && (
        <CommitDialog
          id={worktree.id}
          title={title}
          purpose={committing === "publish" && isOpen ? "push" : committing}
          onPublished={pull.reload}
          onClose={() => setCommitting(undefined)}
        />
      )}
    </footer>
  );
}

function Unsent({ session: { key: sessionKey }, comments }: { session: Session; comments: readonly Comment[] }) {
  const [listed, setListed] = useState(false);
  const send = useAction(async () => {
    await callInOrder("comments.send", { sessionKey });
    chatOf(sessionKey).following.value = true;
  });
  useCommands([{ label: "Send the comments to the agent", keys: KEYS.sendComments, run: send.run }]);
  return (
    <>
      <div class="row">
        <Button
          look="quiet"
          icon={listed ? ChevronDown : ChevronRight}
          aria-expanded={listed}
          onClick={() => setListed(!listed)}
        >
          {count(comments.length, "comment")}
        </Button>
        <span class="grow" />
        <Button look="primary" title={KEYS.sendComments.label} disabled={send.running} onClick={send.run}>
          Send to the agent
        </Button>
      </div>
      {send.problem && <ProblemCallout problem={send.problem} />}
      {listed && (
        <ul class={styles.listed}>
          {comments.map((comment) => (
            <li key={comment.id} class="row">
              <span class="truncate grow" title={comment.text}>
                <span class="faint">{`${comment.path}:${comment.line}`}</span> {comment.text}
              </span>
              <IconButton small icon={X} label="Remove comment" onClick={() => removeComment(sessionKey, comment)} />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
