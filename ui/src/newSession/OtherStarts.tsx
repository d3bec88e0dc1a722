// Sessions that begin with something other than a typed prompt.
import { CircleDot, GitPullRequest, Import } from "lucide-preact";
import { useState } from "preact/hooks";
import { agentName } from "../agents/agents";
import { call } from "../api/client";
import { Button } from "../components/Button";
import { putBack } from "../drafts/drafts";
import { dateAndTime } from "../format/format";
import { useCommands } from "../shortcuts/commands";
import { projects } from "../state/store";
import { ask } from "../state/view";
import { reportFailure } from "../toasts/toasts";
import { chosenFolder } from "./choices";
import { pick, picks } from "./picks";

function chooseConversation(cwd: string) {
  ask("Adopt a conversation", "Claude Code and Codex have none from this folder that Coppice lacks.", async () =>
    (await call("agents.conversations", { cwd })).conversations.map(({ agentId, id, title, updatedAt }) => ({
      label: title,
      detail: `${agentName(agentId)}, ${dateAndTime(updatedAt)}`,
      run: () =>
        call("sessions.adopt", { agentId, cwd, conversation: id, select: true }).catch(
          reportFailure("Could not adopt the conversation"),
        ),
    })),
  );
}

export function OtherStarts({ draftId }: { draftId: string }) {
  const [fetching, setFetching] = useState(false);
  const cwd = chosenFolder(picks.value, projects.value) ?? "";

  /** Anyone may have written it, so it goes into the box to be read before it is sent. */
  async function prepare(number: number) {
    setFetching(true);
    const topic = await call("github.prepare", { cwd, number }).catch(reportFailure(`Could not fetch #${number}`));
    setFetching(false);
    if (!topic) return;
    putBack(draftId, { text: topic.message, images: [] });
    pick(topic.branch ? { place: { type: "branch", branch: topic.branch, base: topic.baseRef } } : {});
  }

  const chooseTopic = () =>
    ask("Start from GitHub", "No issue or pull request is open.", async () => {
      const { issues, pulls } = await call("github.list", { cwd });
      return [
        ...issues.map(({ number, title }) => ({
          heading: "Issues",
          icon: CircleDot,
          label: title,
          detail: `#${number}`,
          run: () => prepare(number),
        })),
        ...pulls.map(({ number, title }) => ({
          heading: "Pull requests",
          icon: GitPullRequest,
          label: title,
          detail: `#${number}`,
          run: () => prepare(number),
        })),
      ];
    });

  const starts = [
    {
      label: fetching ? "Fetching…" : "From an issue or pull request…",
      icon: GitPullRequest,
      disabled: !cwd || fetching,
      run: chooseTopic,
    },
    { label: "Adopt a conversation…", icon: Import, disabled: !cwd, run: () => chooseConversation(cwd) },
  ];
  useCommands(starts);
  if (!cwd) return null;
  return (
    <div class="row">
      {starts.map(({ label, icon, disabled, run }) => (
        <Button small look="quiet" icon={icon} disabled={disabled} onClick={run}>
          {label}
        </Button>
      ))}
    </div>
  );
}
