import { SquareKanban } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import type { Task } from "../api/generated";
import { Button } from "../components/Button";
import { Centered, Empty } from "../components/Placeholder";
import { StateMark } from "../components/StateMark";
import { selectedTask, selectTask } from "../runs/actions";
import { latestAttempt } from "../runs/details";
import { taskStanding } from "../runs/standing";
import { sessions } from "../state/store";
import styles from "./Board.module.css";
import { toLanes } from "./lanes";
import { MemberName } from "./MemberName";
import { isLive, memberAt } from "./membership";
import type { TeamProps } from "./TeamView";

const AT_A_TIME = 30;

export function Board(props: TeamProps) {
  const { tasks } = props.details;
  const lanes = useMemo(() => toLanes(tasks.values()), [tasks]);
  if (tasks.size === 0) {
    return (
      <Centered>
        <Empty icon={SquareKanban} title={isLive(props.team) ? "No tasks yet" : "No tasks"}>
          {isLive(props.team)
            ? "They appear here as the lead adds them, and members claim those that are ready."
            : "The team ended before any was added."}
        </Empty>
      </Centered>
    );
  }
  return (
    <div class={styles.board} role="group" aria-label="Task board">
      {lanes.map(([name, held]) => (
        <Lane key={name} {...props} name={name} tasks={held} />
      ))}
    </div>
  );
}

function Lane({ name, tasks, ...props }: TeamProps & { name: string; tasks: Task[] }) {
  const [shown, setShown] = useState(AT_A_TIME);
  return (
    <section class={styles.lane} aria-label={name}>
      <h2>
        {name} <span class="faint">{tasks.length}</span>
      </h2>
      <div>
        {tasks.slice(0, shown).map((task) => (
          <TaskCard key={task.id} {...props} task={task} />
        ))}
        {tasks.length > shown && (
          <Button small look="quiet" onClick={() => setShown(shown + AT_A_TIME)}>
            Show more
          </Button>
        )}
      </div>
    </section>
  );
}

function TaskCard({ team, run, details, task }: TeamProps & { task: Task }) {
  const standing = taskStanding(task, run, details, sessions.value);
  const taken = ["dispatched", "completed", "failed"].includes(task.status);
  const member = taken
    ? memberAt(team, latestAttempt(details, task.id)?.to)
    : team.members.find(({ name }) => name === task.member);
  const selected = selectedTask.value === task.id;
  return (
    <button
      class={styles.card}
      aria-pressed={selected}
      title={task.title}
      onClick={() => selectTask(selected ? undefined : task.id)}
    >
      <span>{task.title}</span>
      <small>
        <StateMark {...standing} />
        <span class="truncate grow">{standing.label}</span>
        {member && <MemberName member={member} />}
      </small>
    </button>
  );
}
