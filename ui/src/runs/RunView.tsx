import { Plus, Workflow } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import type { GraphId, Run } from "../api/generated";
import { Button } from "../components/Button";
import { lazy } from "../components/lazy";
import { Centered, Empty, Failed, Loading } from "../components/Placeholder";
import { generation } from "../state/store";
import { selectedTask, selectTask } from "./actions";
import { applyEvents, fromAnswer, type Details } from "./details";
import { Graph } from "./graph/Graph";
import { MailView } from "./MailView";
import { mirror } from "./mirror";
import { Overview } from "./Overview";
import styles from "./Run.module.css";
import { RunHeader } from "./RunHeader";
import { RunNews } from "./RunNews";
import { loadRuns, runs, runsProblem } from "./runs";
import { edit, edits, newTaskKey } from "./task/edits";
import { TaskEditor } from "./task/TaskEditor";
import { TaskPanel } from "./task/TaskPanel";
import { TaskList } from "./TaskList";
import { Totals } from "./Totals";

export interface RunProps {
  run: Run;
  details: Details;
}

const TeamView = lazy(() => import("../teams/TeamView").then((module) => module.TeamView));

const VIEWS = { Graph, List: TaskList, Mail: MailView };
type View = keyof typeof VIEWS;

function mirrorOf(run: GraphId) {
  return mirror(
    () => call("orchestration.runShow", { run }).then((answer) => ({ seq: answer.seq, value: fromAnswer(answer) })),
    (details, events) => applyEvents(run, details, events),
  );
}

export function RunView({ id }: { id: GraphId }) {
  const mirrored = useMemo(() => mirrorOf(id), [id]);
  useLayoutEffect(() => {
    void mirrored.load();
    return mirrored.stop;
  }, [mirrored, generation.value]);

  const run = runs.value.get(id);
  const lastListed = useRef(run);
  lastListed.current = run ?? lastListed.current;
  const details = mirrored.value.value;
  const problem = mirrored.problem.value ?? runsProblem.value;
  if (run && details && !problem)
    return run.team ? (
      <TeamView id={run.team} run={run} details={details} />
    ) : (
      <LoadedRun run={run} details={details} />
    );
  return (
    <Centered>
      {problem ? (
        <Failed title="Could not load the run" problem={problem} retry={() => (mirrored.load(), loadRuns())} />
      ) : details && lastListed.current ? (
        <Empty
          icon={Workflow}
          title={lastListed.current.team ? "This team has been deleted" : "This run has been forgotten"}
        >
          Its branch is still in the repository, and its workers are in the Archive.
        </Empty>
      ) : (
        <Loading>Loading the run…</Loading>
      )}
    </Centered>
  );
}

function LoadedRun({ run, details }: RunProps) {
  const [view, setView] = useState<View>("Graph");
  const Shown = view !== "Mail" && details.tasks.size === 0 ? NoTasks : VIEWS[view];
  return (
    <section class={styles.run} aria-label={`Run: ${run.title}`}>
      <RunHeader run={run} details={details} />
      <div class={styles.bar}>
        <div class={styles.views} role="group" aria-label="View">
          {(Object.keys(VIEWS) as View[]).map((name) => (
            <button aria-pressed={name === view} onClick={() => setView(name)}>
              {name}
              {name === "Mail" && details.mail.length > 0 && <small>{details.mail.length}</small>}
            </button>
          ))}
        </div>
        <Totals run={run} details={details} />
        {run.status !== "cancelled" && (
          <Button small look="quiet" icon={Plus} onClick={() => addTask(run)}>
            Add task
          </Button>
        )}
      </div>
      <div class={styles.body}>
        <div class={styles.main}>
          <RunNews run={run} details={details} />
          <Shown run={run} details={details} />
        </div>
        <TaskSide run={run} details={details}>
          <Overview run={run} details={details} />
        </TaskSide>
      </div>
    </section>
  );
}

function NoTasks({ run }: RunProps) {
  return (
    <Centered>
      <Empty icon={Workflow} title="No tasks yet">
        {run.status === "planning"
          ? "They appear here as the coordinator adds them. You can add your own too."
          : "A task is a piece of work for one agent, in a worktree of its own."}
      </Empty>
    </Centered>
  );
}

export function addTask(run: Run) {
  edit(newTaskKey(run), {});
  selectTask(newTaskKey(run));
}

/** The selected task or its editor, and otherwise `children`. */
export function TaskSide({ run, details, children }: RunProps & { children: ComponentChildren }) {
  const key = selectedTask.value ?? "";
  const task = details.tasks.get(key);
  if (edits.value.has(key) && (task || key === newTaskKey(run))) {
    return <TaskEditor key={key} run={run} details={details} task={task} />;
  }
  return task ? <TaskPanel key={key} run={run} details={details} task={task} /> : <>{children}</>;
}
