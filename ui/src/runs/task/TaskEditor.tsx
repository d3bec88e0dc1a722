import { Bot, Plus, Users, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { agentName } from "../../agents/agents";
import { call } from "../../api/client";
import type { Problem, Task } from "../../api/generated";
import { Button, IconButton } from "../../components/Button";
import { ProblemCallout } from "../../components/Callout";
import { Menu } from "../../components/Menu";
import { Section } from "../../components/Page";
import { useAction } from "../../components/useAction";
import { KEYS } from "../../shortcuts/keys";
import { teamOfRun } from "../../teams/teams";
import { selectTask } from "../actions";
import { agentChoices } from "../agentChoices";
import type { Details } from "../details";
import shared from "../Run.module.css";
import type { RunProps } from "../RunView";
import { dropEdit, edit, edits, newTaskKey } from "./edits";
import styles from "./Task.module.css";

const RUNS_AGENT = "The run's agent";
const ANY_MEMBER = "Any member";

/** The engine names tasks by their ids, which the window never shows. */
function withTitles(problem: Problem, tasks: Details["tasks"]): Problem {
  const message = problem.message.replace(/task_\w+/g, (id) => (tasks.has(id) ? `“${tasks.get(id)!.title}”` : id));
  return { ...problem, message };
}

/** With no `task` it adds one. Only the fields that the user changed are sent. */
export function TaskEditor({ run, details: { tasks }, task }: RunProps & { task?: Task }) {
  const key = task?.id ?? newTaskKey(run);
  const changes = edits.value.get(key);
  const { spec = "", agent = "", member, check = "", ...rest } = { ...task, ...changes };
  const deps = (rest.deps ?? []).filter((id) => tasks.has(id));
  const specField = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => specField.current!.focus(), []);

  const save = useAction(async () => {
    const saved = await (task
      ? call("orchestration.taskEdit", { task: task.id, ...changes, deps: changes?.deps && deps })
      : call("orchestration.taskCreate", {
          run: run.id,
          spec,
          deps,
          agent: agent || undefined,
          member,
          check: check || undefined,
        }));
    dropEdit(key);
    selectTask(saved.task.id);
  });

  const taken = new Set([key, ...deps]);
  const candidates = [...tasks.values()]
    .filter(({ id }) => !taken.has(id))
    .map(({ id, title }) => ({ label: title, run: () => edit(key, { deps: [...deps, id] }) }));
  const agentItems = [
    { label: RUNS_AGENT, checked: !agent, run: () => edit(key, { agent: "" }) },
    ...agentChoices((id) => edit(key, { agent: id }), agent),
  ];
  const memberItems = [undefined, ...(teamOfRun(run)?.members ?? []).map(({ name }) => name)].map((name) => ({
    label: name ?? ANY_MEMBER,
    checked: name === member,
    run: () => edit(key, { member: name }),
  }));

  return (
    <aside
      class={shared.panel}
      aria-label="Task editor"
      onKeyDown={(event) => KEYS.confirm.matches(event) && save.run()}
    >
      <h2>{task ? "Edit the task" : "New task"}</h2>
      <label>
        Instructions
        <textarea
          ref={specField}
          class={shared.field}
          rows={7}
          placeholder="All that a worker needs to know. The first line is the title."
          value={spec}
          onInput={(event) => edit(key, { spec: event.currentTarget.value })}
        />
      </label>
      <Section
        title="Waits for"
        actions={candidates.length > 0 && <Menu label="Add a dependency" icon={Plus} items={candidates} />}
      >
        <ul class={styles.related}>
          {deps.map((id) => (
            <li key={id} class="row">
              <span class="truncate grow">{tasks.get(id)!.title}</span>
              <IconButton
                icon={X}
                label={`Do not wait for ${tasks.get(id)!.title}`}
                onClick={() => edit(key, { deps: deps.filter((other) => other !== id) })}
              />
            </li>
          ))}
          {deps.length === 0 && <li class="faint">Nothing</li>}
        </ul>
      </Section>
      {run.team ? (
        !task && (
          <Section
            title="Member"
            actions={<Menu label="Member" look="plain" icon={Users} value={member ?? ANY_MEMBER} items={memberItems} />}
          >
            {null}
          </Section>
        )
      ) : (
        <Section
          title="Agent"
          actions={
            <Menu
              label="Agent"
              look="plain"
              icon={Bot}
              value={agent ? agentName(agent) : RUNS_AGENT}
              items={agentItems}
            />
          }
        >
          {null}
        </Section>
      )}
      <label>
        Check: a command that must pass
        <input
          class={shared.field}
          placeholder="The project's check"
          spellcheck={false}
          value={check}
          onInput={(event) => edit(key, { check: event.currentTarget.value })}
        />
      </label>
      <footer class={styles.saving}>
        {save.problem && <ProblemCallout title="Not saved" problem={withTitles(save.problem, tasks)} />}
        <div class="row">
          <Button look="primary" title={KEYS.confirm.label} disabled={save.running || !spec.trim()} onClick={save.run}>
            Save
          </Button>
          <Button onClick={() => dropEdit(key)}>Discard</Button>
        </div>
      </footer>
    </aside>
  );
}
