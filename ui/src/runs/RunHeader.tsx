import {
  ArrowLeft,
  Ban,
  Copy,
  GitBranch,
  GitMerge,
  MessageSquare,
  Pause,
  Play,
  SlidersHorizontal,
  Trash2,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Run } from "../api/generated";
import { Button } from "../components/Button";
import { copyText } from "../components/clipboard";
import { Menu } from "../components/Menu";
import { StateMark } from "../components/StateMark";
import { shortRef } from "../format/format";
import { runsWaiting } from "../inbox/waiting";
import header from "../session/SessionView.module.css";
import { sessions } from "../state/store";
import { page } from "../state/view";
import { openChat, pauseRun, resumeRun, reviewBranch } from "./actions";
import { Confirm } from "./Confirm";
import { isSession } from "./handles";
import type { RunProps } from "./RunView";
import { hasEnded, runStanding, taskTotal } from "./standing";
import { StartDialog } from "./StartDialog";
import { edits, newTaskKey } from "./task/edits";

export function RunHeader({ run, details }: RunProps) {
  const [asking, setAsking] = useState<"start" | "cancel" | "forget">();
  const close = () => setAsking(undefined);
  const { status, counts } = run;
  const unsaved = [...edits.value.keys()].some((key) => key === newTaskKey(run) || details.tasks.has(key));
  const items = [
    {
      label: "Change the schedule…",
      icon: SlidersHorizontal,
      disabled: !run.schedule || hasEnded(run),
      run: () => setAsking("start"),
    },
    { label: "Review the branch…", icon: GitMerge, disabled: counts.completed === 0, run: () => reviewBranch(run) },
    { label: "Copy branch name", icon: Copy, run: () => copyText(run.branch) },
    { label: "Cancel the run…", icon: Ban, disabled: hasEnded(run), run: () => setAsking("cancel") },
    { label: "Forget the run…", icon: Trash2, disabled: counts.dispatched > 0, run: () => setAsking("forget") },
  ];

  return (
    <header class={header.header}>
      <h1 class="row" title={run.title}>
        <StateMark {...runStanding(run, sessions.value, runsWaiting.value.has(run.id))} />
        <span class="truncate">{run.title}</span>
      </h1>
      <RunBranch run={run} />
      <div class={header.actions}>
        {isSession(run.coordinator) && (
          <Button
            small
            look="quiet"
            icon={MessageSquare}
            title="Open the coordinator's chat"
            onClick={() => openChat(run.coordinator)}
          >
            Coordinator
          </Button>
        )}
        {(status === "planning" || status === "open") && (
          <Button small look="primary" icon={Play} disabled={taskTotal(run) === 0} onClick={() => setAsking("start")}>
            Start…
          </Button>
        )}
        {(status === "running" || status === "blocked" || (status === "open" && counts.dispatched > 0)) && (
          <Button small icon={Pause} onClick={() => pauseRun(run)}>
            Pause
          </Button>
        )}
        {status === "paused" && (
          <Button small look="primary" icon={Play} onClick={() => resumeRun(run)}>
            Resume
          </Button>
        )}
        <Menu label="Run actions" items={items} />
      </div>
      {asking === "start" && <StartDialog run={run} unsaved={unsaved} onClose={close} />}
      {asking === "cancel" && (
        <Confirm
          title={`Cancel “${run.title}”?`}
          verb="Cancel the run"
          act={() => call("orchestration.runCancel", { run: run.id })}
          onClose={close}
        >
          It cannot be started again. Its workers go to the Archive with their unfinished work, and its branch keeps
          what was merged.
        </Confirm>
      )}
      {asking === "forget" && (
        <Confirm
          title={`Forget “${run.title}”?`}
          verb="Forget the run"
          act={() => call("orchestration.runForget", { run: run.id }).then(() => (page.value = undefined))}
          onClose={close}
        >
          Its tasks, attempts and mail are removed for good. Its branch stays in the repository, and its workers in the
          Archive.
        </Confirm>
      )}
    </header>
  );
}

export function RunBranch({ run }: { run: Run }) {
  return (
    <div class={header.place} title={`${run.branch}, from ${run.baseRef}`}>
      <GitBranch />
      <span class="truncate">{run.branch}</span>
      <ArrowLeft role="img" aria-label="from" />
      <span class="truncate">{shortRef(run.baseRef)}</span>
    </div>
  );
}
