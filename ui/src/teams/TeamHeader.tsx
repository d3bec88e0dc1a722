import { CircleStop, Copy, GitMerge, Pause, Play, RotateCcw, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button } from "../components/Button";
import { copyText } from "../components/clipboard";
import { Menu } from "../components/Menu";
import { StateMark } from "../components/StateMark";
import { useAction } from "../components/useAction";
import { runsWaiting } from "../inbox/waiting";
import { pauseRun, reviewBranch } from "../runs/actions";
import { RunBranch } from "../runs/RunHeader";
import header from "../session/SessionView.module.css";
import { sessions } from "../state/store";
import { resumeTeam, startAgain } from "./actions";
import { ConfirmDelete, ConfirmStop } from "./Endings";
import { offers, teamStanding } from "./standing";
import type { TeamProps } from "./TeamView";

export function TeamHeader({ team, run }: TeamProps) {
  const [asking, setAsking] = useState<"stop" | "delete">();
  const resume = useAction(() => resumeTeam(team));
  const standing = teamStanding(team, run, sessions.value, runsWaiting.value.has(run.id));
  const offered = offers(team, run);
  const confirming = { run, teamRunId: team.teamRunId, onClose: () => setAsking(undefined) };
  const items = [
    { label: "Review the branch…", icon: GitMerge, disabled: run.counts.completed === 0, run: () => reviewBranch(run) },
    { label: "Copy branch name", icon: Copy, run: () => copyText(run.branch) },
    { label: "Start another like it…", icon: RotateCcw, run: () => startAgain(team, run) },
    { label: "Delete the team…", icon: Trash2, run: () => setAsking("delete") },
  ];
  return (
    <header class={header.header}>
      <h1 class="row" title={run.title}>
        <StateMark {...standing} />
        <span class="truncate">{run.title}</span>
      </h1>
      <RunBranch run={run} />
      <div class={header.actions}>
        <span class={header.agent} role="status" title={team.reason}>
          {standing.label}
        </span>
        {offered.pause && (
          <Button small icon={Pause} title="No member starts another turn" onClick={() => pauseRun(run)}>
            Pause
          </Button>
        )}
        {offered.resume && (
          <Button small look="primary" icon={Play} disabled={resume.running} onClick={resume.run}>
            {resume.running ? "Resuming…" : "Resume"}
          </Button>
        )}
        {offered.stop && (
          <Button small icon={CircleStop} onClick={() => setAsking("stop")}>
            Stop…
          </Button>
        )}
        <Menu label="Team actions" items={items} />
      </div>
      {asking === "stop" && <ConfirmStop {...confirming} />}
      {asking === "delete" && <ConfirmDelete {...confirming} />}
    </header>
  );
}
