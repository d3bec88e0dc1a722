import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Problem, Run, Team, TeamId } from "../api/generated";
import { Button } from "../components/Button";
import { ProblemCallout } from "../components/Callout";
import { Centered, Loading } from "../components/Placeholder";
import { selectedTask } from "../runs/actions";
import shared from "../runs/Run.module.css";
import { addTask, TaskSide, type RunProps } from "../runs/RunView";
import { taskTotal } from "../runs/standing";
import { Board } from "./Board";
import { Chats } from "./Chats";
import { ConfirmDelete } from "./Endings";
import { readTeams, teamProblems } from "./follow";
import { Meters } from "./Meters";
import { Roster } from "./Roster";
import { takesMail } from "./standing";
import { TeamHeader } from "./TeamHeader";
import { Failure, TeamNews } from "./TeamNews";
import { TeamOverview } from "./TeamOverview";
import { teams } from "./teams";
import { Timeline } from "./Timeline";

export interface TeamProps extends RunProps {
  team: Team;
}

const VIEWS = ["Chats", "Tasks", "Messages"] as const;
type View = (typeof VIEWS)[number];

export function TeamView({ id, run, details }: RunProps & { id: TeamId }) {
  const team = teams.value.get(id);
  const problem = teamProblems.value.get(id);
  if (!team) {
    return (
      <Centered>
        {problem ? <Unreadable id={id} run={run} problem={problem} /> : <Loading>Loading the team…</Loading>}
      </Centered>
    );
  }
  const props = { team, run, details };
  return (
    <section class={shared.run} aria-label={`Team: ${run.title}`}>
      <TeamHeader {...props} />
      {team.status === "failed" ? (
        <Centered>
          <Failure team={team} run={run} />
        </Centered>
      ) : (
        <Views {...props} />
      )}
    </section>
  );
}

function Views(props: TeamProps) {
  const { team, run, details } = props;
  // The inbox opens a team at one of its tasks.
  const [view, setView] = useState<View>(details.tasks.has(selectedTask.peek() ?? "") ? "Tasks" : "Chats");
  const [wanted, setWanted] = useState<{ name: string }>();
  const total = taskTotal(run);

  function show(next: View, name?: string) {
    setView(next);
    setWanted(name ? { name } : undefined);
    if (next !== "Tasks") selectedTask.value = undefined;
  }

  return (
    <>
      <div class={shared.bar}>
        <div class={shared.views} role="group" aria-label="View">
          {VIEWS.map((name) => (
            <button aria-pressed={name === view} onClick={() => show(name)}>
              {name}
              {name === "Tasks" && total > 0 && <small>{`${run.counts.completed}/${total}`}</small>}
            </button>
          ))}
        </div>
        <Roster team={team} onChoose={(name) => show("Chats", name)} />
        {view === "Tasks" && takesMail(team) && (
          <Button small look="quiet" icon={Plus} onClick={() => addTask(run)}>
            Add task
          </Button>
        )}
      </div>
      <div class={shared.body}>
        <div class={shared.main}>
          <TeamNews {...props} besideChats={view === "Chats"} />
          {view === "Chats" && <Chats {...props} wanted={wanted} />}
          {view === "Tasks" && <Board {...props} />}
          {view === "Messages" && <Timeline {...props} />}
        </div>
        {view !== "Chats" && (
          <TaskSide run={run} details={details}>
            <TeamOverview {...props} />
          </TaskSide>
        )}
      </div>
      <Meters team={team} run={run} />
    </>
  );
}

/** A team whose stored state is malformed can still be deleted. */
function Unreadable({ id, run, problem }: { id: TeamId; run: Run; problem: Problem }) {
  const [deleting, setDeleting] = useState(false);
  const actions = (
    <>
      <Button small onClick={() => readTeams([id])}>
        Try again
      </Button>
      <Button small onClick={() => setDeleting(true)}>
        Delete…
      </Button>
    </>
  );
  return (
    <>
      <ProblemCallout title="Could not load the team" problem={problem} actions={actions} />
      {deleting && <ConfirmDelete run={run} teamRunId={id} onClose={() => setDeleting(false)} />}
    </>
  );
}
