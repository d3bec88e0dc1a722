import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { MergeUndone, Worktree } from "../api/generated";
import { Button } from "../components/Button";
import { Callout, ProblemCallout } from "../components/Callout";
import { CodeSpans } from "../components/CodeSpans";
import { useAction } from "../components/useAction";
import { dateAndTime, shortRef } from "../format/format";
import { forgetMerge } from "./merges";

/** The worktree's latest merge, and the way to take it back. */
export function LastMerge({ worktree: { id, merged } }: { worktree: Worktree }) {
  const [undone, setUndone] = useState<MergeUndone>();
  const undo = useAction(async () => {
    setUndone(await call("worktrees.undoMerge", { id }));
    forgetMerge(id);
  });

  if (undone) {
    const how = undone.reverted ? "had moved on, so the merge is reverted by commit" : "is back at";
    return (
      <Callout variant="info" role="status" title="The merge is undone">
        <p>
          <CodeSpans text={`${undone.into} ${how} \`${shortRef(undone.commit)}\`.`} />
        </p>
      </Callout>
    );
  }
  if (!merged) return null;
  const button = (
    <Button small disabled={undo.running} onClick={undo.run}>
      {undo.running ? "Undoing…" : "Undo merge"}
    </Button>
  );
  return (
    <>
      <Callout variant="success" role="status" title={`Merged into ${merged.into}`} actions={button}>
        <p>
          <CodeSpans text={`Commit \`${shortRef(merged.commit)}\`, ${dateAndTime(merged.at)}`} />
        </p>
      </Callout>
      {undo.problem && <ProblemCallout title="Could not undo the merge" problem={undo.problem} />}
    </>
  );
}
