// The two things that cannot be undone, and so ask first.
import { call } from "../api/client";
import type { Run, TeamId } from "../api/generated";
import { Confirm } from "../runs/Confirm";
import { shownRun } from "../runs/runs";
import { page } from "../state/view";

interface Props {
  run: Run;
  teamRunId: TeamId;
  onClose(): void;
}

export function ConfirmStop({ run, teamRunId, onClose }: Props) {
  const stop = () => call("teams.shutdown", { teamRunId });
  return (
    <Confirm title={`Stop “${run.title}”?`} verb="Stop the team" act={stop} onClose={onClose}>
      Its members are asked to finish, and are stopped if they take too long. It cannot be started again. Its chats
      stay, and its branch keeps what was merged.
    </Confirm>
  );
}

export function ConfirmDelete({ run, teamRunId, onClose }: Props) {
  async function remove() {
    await call("teams.delete", { teamRunId });
    if (shownRun.value === run.id) page.value = undefined;
  }
  return (
    <Confirm title={`Delete “${run.title}”?`} verb="Delete the team" act={remove} onClose={onClose}>
      Its tasks and messages are removed for good. The sessions that it started go to the Archive with their work, and
      its branch stays in the repository.
    </Confirm>
  );
}
