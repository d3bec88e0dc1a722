import { useState } from "preact/hooks";
import { ModePicker } from "../../agents/Pickers";
import { call } from "../../api/client";
import type { Session } from "../../api/generated";
import { Button } from "../../components/Button";
import { ProblemCallout } from "../../components/Callout";
import { Dialog } from "../../components/Dialog";
import { useAction } from "../../components/useAction";
import { draftOf, editDraft, NOTHING } from "../../drafts/drafts";
import shared from "../../runs/Run.module.css";
import { openRun } from "../../runs/runs";
import { KEYS } from "../../shortcuts/keys";
import { TeamPicker } from "./TeamPicker";

/** Starts a team that `session` leads. */
export function LeadDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const { key, spawnedCwd: cwd, worktree } = session;
  const [name, setName] = useState<string>();
  const [permissionMode, setPermissionMode] = useState(session.permissionMode);
  const draftId = `team:${key}`;
  const objective = draftOf(draftId).text;
  const ready = Boolean(name && objective.trim());

  const start = useAction(async () => {
    const { run } = await call("teams.create", { name: name!, cwd, objective, leadSessionId: key, permissionMode });
    editDraft(draftId, NOTHING);
    onClose();
    openRun(run);
  });

  const footer = (
    <>
      <ModePicker mode={permissionMode} look="plain" onChoose={setPermissionMode} />
      <span class="grow faint">for the other members</span>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" title={KEYS.confirm.label} disabled={!ready || start.running} onClick={start.run}>
        {start.running ? "Starting…" : "Start the team"}
      </Button>
    </>
  );
  return (
    <Dialog title="Lead a team" footer={footer} onClose={onClose}>
      <p>
        This session leads, with all that it knows, and stays when the team is deleted. The others start from what is
        committed {worktree ? "on its branch" : "in its folder"}, each in a worktree of its own.
      </p>
      <textarea
        class={shared.field}
        aria-label="Objective"
        placeholder="Describe the team’s objective…"
        rows={4}
        value={objective}
        onInput={(event) => editDraft(draftId, { text: event.currentTarget.value })}
        onKeyDown={(event) => ready && KEYS.confirm.matches(event) && start.run()}
      />
      <TeamPicker cwd={cwd} lead={session} onReady={setName} />
      {start.problem && <ProblemCallout title="Could not start the team" problem={start.problem} />}
    </Dialog>
  );
}
