import { CircleCheck, CircleX, Pencil, RotateCcw, Trash2, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { agentName } from "../../agents/agents";
import { call } from "../../api/client";
import type { Task } from "../../api/generated";
import { Button, IconButton } from "../../components/Button";
import { Menu } from "../../components/Menu";
import { Section } from "../../components/Page";
import { StateMark } from "../../components/StateMark";
import { sessions } from "../../state/store";
import { markFailed, removeTask, retryTask, selectTask, startWorker } from "../actions";
import { agentChoices } from "../agentChoices";
import { Confirm } from "../Confirm";
import { Decisions } from "../Decisions";
import { dependentsOf } from "../details";
import shared from "../Run.module.css";
import type { RunProps } from "../RunView";
import { hasEnded, taskStanding } from "../standing";
import { Attempt } from "./Attempt";
import { edit } from "./edits";
import styles from "./Task.module.css";

const USUALLY_LISTED = 8;

export function TaskPanel({ run, details, task }: RunProps & { task: Task }) {
  const { id, title, spec, status, agent, member, check, result } = task;
  const standing = taskStanding(task, run, details, sessions.value);
  const attempts = details.attempts.get(id) ?? [];
  const latest = attempts.at(-1);
  const dependents = dependentsOf(details, id);
  const instructions = (spec.startsWith(`${title}\n`) || spec === title ? spec.slice(title.length) : spec).trim();
  return (
    <aside class={shared.panel} aria-label="Selected task">
      <div class={styles.heading}>
        <h2>{title}</h2>
        <IconButton small icon={X} label="Close the task" onClick={() => selectTask()} />
        <p class="row faint">
          <StateMark {...standing} />
          {standing.label}
        </p>
      </div>
      {(run.team ? !hasEnded(run) : run.status !== "cancelled") && status !== "completed" && (
        <TaskActions task={task} dependents={dependents} byHand={run.status === "open"} />
      )}
      {instructions && <p class={shared.text}>{instructions}</p>}
      <dl class={shared.facts}>
        {agent && (
          <>
            <dt>Agent</dt>
            <dd>{agentName(agent)}</dd>
          </>
        )}
        {member && (
          <>
            <dt>Kept for</dt>
            <dd>{member}</dd>
          </>
        )}
        {check && (
          <>
            <dt>Check</dt>
            <dd>
              <code>{check}</code>
            </dd>
          </>
        )}
      </dl>
      {result && result !== latest?.summary && result !== latest?.problem?.message && (
        <Section title="Result">
          <p class={shared.text}>{result}</p>
        </Section>
      )}
      {attempts.length > 0 && (
        <Section title="Attempts">
          {attempts
            .map((attempt, at) => <Attempt key={attempt.id} run={run} attempt={attempt} number={at + 1} />)
            .reverse()}
        </Section>
      )}
      <Related
        title="Waits for"
        run={run}
        details={details}
        tasks={task.deps.flatMap((dep) => details.tasks.get(dep) ?? [])}
      />
      <Related title="Needed by" run={run} details={details} tasks={dependents} />
      <Decisions gates={details.gates.filter((gate) => gate.task === id)} />
    </aside>
  );
}

function TaskActions({ task, dependents, byHand }: { task: Task; dependents: Task[]; byHand: boolean }) {
  const [completing, setCompleting] = useState(false);
  const { id, status, agent } = task;
  const busy = status === "dispatched";
  const items = [
    { label: "Mark as completed…", icon: CircleCheck, run: () => setCompleting(true) },
    { label: "Mark as failed", icon: CircleX, disabled: status === "failed", run: () => markFailed(task) },
    { label: "Remove", icon: Trash2, disabled: busy, run: () => removeTask(task, dependents) },
  ];
  return (
    <div class={styles.actions}>
      {byHand && status === "ready" && (
        <Menu
          label="Start a worker"
          look="plain"
          value="Start a worker"
          items={agentChoices((chosen) => startWorker(task, chosen), agent)}
        />
      )}
      {status === "failed" && (
        <Button look="primary" icon={RotateCcw} onClick={() => retryTask(task)}>
          Retry
        </Button>
      )}
      <Button icon={Pencil} disabled={busy} onClick={() => edit(id, {})}>
        Edit
      </Button>
      <Menu label="Task actions" items={items} />
      {completing && (
        <Confirm
          title={`Mark “${task.title}” as completed?`}
          verb="Mark as completed"
          act={() => call("orchestration.taskUpdate", { task: id, status: "completed" })}
          onClose={() => setCompleting(false)}
        >
          Nothing is checked or merged, so the tasks that wait for it start without its work. This cannot be undone.
        </Confirm>
      )}
    </div>
  );
}

function Related({ title, run, details, tasks }: RunProps & { title: string; tasks: Task[] }) {
  const [showAll, setShowAll] = useState(false);
  if (tasks.length === 0) return null;
  const listed = showAll ? tasks : tasks.slice(0, USUALLY_LISTED);
  return (
    <Section title={title}>
      <div class={styles.links}>
        {listed.map((task) => (
          <button key={task.id} class="row" onClick={() => selectTask(task.id)}>
            <StateMark {...taskStanding(task, run, details, sessions.value)} />
            <span class="truncate">{task.title}</span>
          </button>
        ))}
        {listed.length < tasks.length && (
          <button class="faint" onClick={() => setShowAll(true)}>
            Show {tasks.length - listed.length} more
          </button>
        )}
      </div>
    </Section>
  );
}
