import { Maximize, MessageSquare, Minus, Plus } from "lucide-preact";
import { useMemo } from "preact/hooks";
import type { SessionKey } from "../../api/generated";
import { IconButton } from "../../components/Button";
import { StateMark } from "../../components/StateMark";
import { sessions } from "../../state/store";
import { openChat, openWorkerOf, selectedTask, selectTask } from "../actions";
import { isLive, latestAttempt } from "../details";
import type { RunProps } from "../RunView";
import { taskStanding, type Standing } from "../standing";
import styles from "./Graph.module.css";
import { layOut, NODE, topOf, type Node } from "./layout";
import { moved, nodeNear } from "./moves";
import { useCamera } from "./useCamera";
import { linksIn, linksOf, nodesIn, outlineOf } from "./visible";

/** Below this no title can be read, and tasks are drawn as plain blocks. */
const TITLES_FROM = 0.55;
const ZOOM_STEP = 1.25;

export function Graph({ run, details }: RunProps) {
  const layout = useMemo(() => layOut(details.shape), [details.shape]);
  const selected = layout.nodes.get(selectedTask.value ?? "");
  const camera = useCamera(layout, selected);
  const { scale, view } = camera;
  const nodes = useMemo(() => nodesIn(layout, view), [layout, view]);
  const links = useMemo(() => linksIn(layout, view)?.join(""), [layout, view]);
  const ownLinks = useMemo(() => selected && linksOf(layout, selected).join(""), [layout, selected]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = moved(layout, selected, event.key);
    if (next) selectTask(next.id);
    else if (event.key === "Enter") openWorkerOf(details, selected?.id);
    else if (event.key === "Escape") selectTask();
    else if (event.key === "+" || event.key === "=") camera.zoom(ZOOM_STEP);
    else if (event.key === "-") camera.zoom(1 / ZOOM_STEP);
    else if (event.key === "0") camera.fit();
    else return;
    event.preventDefault();
  }

  /** Blocks are no elements, so a task is found by its place. */
  function taskAt(event: MouseEvent) {
    const { x, y } = camera.toLayout(event);
    const node = nodeNear(layout, x, y);
    const within = Math.abs(x - node.x) <= NODE.width / 2 && y >= topOf(node.row) && y <= topOf(node.row) + NODE.height;
    return within ? node.id : undefined;
  }

  const standingOf = ({ id }: Node) => taskStanding(details.tasks.get(id)!, run, details, sessions.value);
  const titled = scale >= TITLES_FROM ? nodes : [];
  const blocks = Map.groupBy(scale >= TITLES_FROM ? [] : nodes, (node) => standingOf(node).state);
  const width = Math.max(0, Math.min(view.right, layout.width) - view.left);
  const height = Math.max(0, Math.min(view.bottom, layout.height) - view.top);

  return (
    <div class={styles.graph}>
      <div
        {...camera.scrollerProps}
        class={styles.scroller}
        role="listbox"
        aria-label="Task graph"
        aria-activedescendant={selected?.id}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={(event) => selectTask(taskAt(event))}
        onDblClick={(event) => openWorkerOf(details, taskAt(event))}
      >
        <div
          ref={camera.sheet}
          class={styles.sheet}
          style={{ width: `${layout.width * scale}px`, height: `${layout.height * scale}px` }}
        >
          <svg
            aria-hidden
            viewBox={`${view.left} ${view.top} ${width} ${height}`}
            style={{
              left: `${view.left * scale}px`,
              top: `${view.top * scale}px`,
              width: `${width * scale}px`,
              height: `${height * scale}px`,
            }}
          >
            <path class={styles.links} d={links} />
            {[...blocks].map(([state, group]) => (
              <path key={state} data-state={state} d={group.map(outlineOf).join("")} />
            ))}
            <path class={styles.ownLinks} d={ownLinks} />
          </svg>
          <div style={{ transform: `scale(${scale})` }}>
            {(!selected || titled.includes(selected) ? titled : [...titled, selected]).map((node) => {
              const attempt = latestAttempt(details, node.id);
              return (
                <TaskNode
                  key={node.id}
                  node={node}
                  title={details.tasks.get(node.id)!.title}
                  {...standingOf(node)}
                  worker={attempt && isLive(attempt) ? attempt.sessionKey : undefined}
                  selected={node === selected}
                />
              );
            })}
          </div>
        </div>
      </div>
      {links === undefined && <p class={styles.note}>Too many links to draw. Select a task to see its own.</p>}
      <div class={styles.zoom}>
        <IconButton small icon={Minus} label="Zoom out" keys="-" onClick={() => camera.zoom(1 / ZOOM_STEP)} />
        <IconButton small icon={Plus} label="Zoom in" keys="+" onClick={() => camera.zoom(ZOOM_STEP)} />
        <IconButton small icon={Maximize} label="Fit the graph" keys="0" onClick={camera.fit} />
      </div>
    </div>
  );
}

interface NodeProps extends Standing {
  node: Node;
  title: string;
  worker?: SessionKey;
  selected: boolean;
}

function TaskNode({ node: { id, x, row }, title, state, label, worker, selected }: NodeProps) {
  const place = {
    left: `${x - NODE.width / 2}px`,
    top: `${topOf(row)}px`,
    width: `${NODE.width}px`,
    height: `${NODE.height}px`,
  };
  return (
    <div
      id={id}
      class={styles.node}
      style={place}
      role="option"
      aria-selected={selected}
      data-state={state}
      title={title}
    >
      <StateMark state={state} label={label} />
      <span class="truncate">{title}</span>
      <small class="truncate">{label}</small>
      {worker && (
        <IconButton
          small
          icon={MessageSquare}
          label={`Open the chat of ${title}`}
          tabIndex={-1}
          onClick={() => openChat(worker)}
        />
      )}
    </div>
  );
}
