import { Search } from "lucide-preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { agentName } from "../agents/agents";
import { StateMark } from "../components/StateMark";
import { count } from "../format/format";
import { LIST_MOVES } from "../shortcuts/listMoves";
import { sessions } from "../state/store";
import { openWorkerOf, selectedTask, selectTask } from "./actions";
import type { RunProps } from "./RunView";
import { taskStanding } from "./standing";
import styles from "./TaskList.module.css";
import { useViewport } from "./useViewport";

const ROW_HEIGHT = 32;

export function TaskList({ run, details }: RunProps) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [view, measure] = useViewport(scroller);
  const [filter, setFilter] = useState("");

  const wanted = filter.trim().toLowerCase();
  const rows = [...details.tasks.values()]
    .map((task) => ({ task, ...taskStanding(task, run, details, sessions.value) }))
    .filter(({ task, label }) => !wanted || `${task.title}\n${label}`.toLowerCase().includes(wanted));
  const active = rows.findIndex(({ task }) => task.id === selectedTask.value);
  const first = Math.max(0, Math.floor(view.top / ROW_HEIGHT));

  useLayoutEffect(() => {
    const element = scroller.current!;
    const top = active * ROW_HEIGHT;
    if (active >= 0)
      element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + ROW_HEIGHT - element.clientHeight));
    measure();
  }, [selectedTask.value, wanted]);

  function onKeyDown(event: KeyboardEvent) {
    const move = LIST_MOVES[event.key];
    if (move) selectTask(rows[Math.max(0, Math.min(rows.length - 1, active + move))]?.task.id);
    else if (event.key === "Enter") openWorkerOf(details, selectedTask.value);
    else if (event.key === "Escape") selectTask();
    else return;
    event.preventDefault();
  }

  return (
    <>
      <label class={styles.filter}>
        <Search class="faint" />
        <input
          class="grow"
          aria-label="Filter the tasks"
          placeholder="Filter by title or state…"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        {wanted && (
          <span class="faint" role="status">
            {count(rows.length, "match", "matches")}
          </span>
        )}
      </label>
      <div
        ref={scroller}
        class={styles.list}
        role="listbox"
        aria-label="Tasks"
        aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div
          style={{
            height: `${rows.length * ROW_HEIGHT}px`,
            paddingTop: `${Math.min(first, rows.length) * ROW_HEIGHT}px`,
          }}
        >
          {rows.slice(first, Math.ceil(view.bottom / ROW_HEIGHT)).map(({ task, state, label }, at) => {
            const attempts = details.attempts.get(task.id) ?? [];
            const agent = attempts.at(-1)?.agent ?? task.agent;
            return (
              <div
                key={task.id}
                id={`${id}-${first + at}`}
                class="row"
                style={{ height: `${ROW_HEIGHT}px` }}
                role="option"
                aria-selected={first + at === active}
                aria-posinset={first + at + 1}
                aria-setsize={rows.length}
                onClick={() => selectTask(task.id)}
                onDblClick={() => openWorkerOf(details, task.id)}
              >
                <StateMark state={state} label={label} />
                <span class="truncate grow">{task.title}</span>
                {attempts.length > 1 && <small>{count(attempts.length, "attempt")}</small>}
                {agent && <small>{agentName(agent)}</small>}
                <small>{label}</small>
              </div>
            );
          })}
        </div>
      </div>
    </>
  );
}
