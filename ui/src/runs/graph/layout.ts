// Lays a graph out in rows, each task below all that it waits for. The cost is one pass over the dependencies.
import type { TaskId } from "../../api/generated";
import type { Details } from "../details";

export const NODE = { width: 184, height: 48 };
export const ROW_PITCH = NODE.height + 40;

const GAP = 16;
const MARGIN = 24;
const USUAL_ROW_LENGTH = 8;
/** With more than this, lanes would crowd the tasks out, and links pass behind them instead. */
const MOST_LANES = 200;

/** A place in a row: a task's, or a lane's, which keeps room for a link that passes through. */
export interface Slot {
  /** Of its middle. */
  x: number;
  row: number;
  width: number;
  /** Where its links come from. */
  above: Slot[];
}

export interface Node extends Slot {
  id: TaskId;
}

export interface Layout {
  nodes: ReadonlyMap<TaskId, Node>;
  /** Each from left to right. */
  rows: Node[][];
  width: number;
  height: number;
}

export const isNode = (slot: Slot): slot is Node => "id" in slot;
export const topOf = (row: number) => MARGIN + row * ROW_PITCH;
export const rowAt = (y: number) => Math.floor((y - MARGIN) / ROW_PITCH);

export function layOut(shape: Details["shape"]): Layout {
  const nodes = new Map(
    shape.map(({ id }): [TaskId, Node] => [id, { id, x: 0, row: -1, width: NODE.width, above: [] }]),
  );
  for (const { id, deps } of shape)
    nodes.get(id)!.above = deps.map((dep) => nodes.get(dep)).filter((dep) => dep !== undefined);

  const rows = intoRows([...nodes.values()]);
  const slots = withLanes(rows);
  slots.forEach(place);

  const all = slots.flat();
  const left = all.reduce((least, { x, width }) => Math.min(least, x - width / 2), Infinity);
  for (const slot of all) slot.x += MARGIN - left;
  return {
    nodes,
    rows: slots.map((row) => row.filter(isNode)),
    width: all.reduce((most, { x, width }) => Math.max(most, x + width / 2), 0) + MARGIN,
    height: topOf(rows.length - 1) + NODE.height + MARGIN,
  };
}

/** A level too long for one row takes several, so that a wide graph becomes a block. */
function intoRows(nodes: Node[]): Node[][] {
  const longest = Math.max(USUAL_ROW_LENGTH, Math.ceil(Math.sqrt(nodes.length / 2)));
  const rows: Node[][] = [];
  for (const level of intoLevels(nodes)) {
    const length = Math.ceil(level.length / Math.ceil(level.length / longest));
    for (let at = 0; at < level.length; at += length) rows.push(level.slice(at, at + length));
  }
  rows.forEach((row, at) => row.forEach((node) => (node.row = at)));
  return rows;
}

/** By the longest chain of dependencies. It keeps a stack of its own, since a chain can outgrow the call stack. */
function intoLevels(nodes: Node[]): Node[][] {
  const levels = new Map<Slot, number>();
  for (const start of nodes) {
    const path = levels.has(start) ? [] : [{ node: start as Slot, next: 0, level: 0 }];
    for (let step; (step = path.at(-1));) {
      levels.set(step.node, step.level);
      const dep = step.node.above[step.next];
      const level = dep && levels.get(dep);
      if (!dep) path.pop();
      else if (level === undefined) path.push({ node: dep, next: 0, level: 0 });
      else [step.level, step.next] = [Math.max(step.level, level + 1), step.next + 1];
    }
  }
  const grouped: Node[][] = [];
  for (const node of nodes) (grouped[levels.get(node)!] ??= []).push(node);
  return grouped;
}

function withLanes(rows: Node[][]): Slot[][] {
  const slots: Slot[][] = rows.map((row) => [...row]);
  let needed = 0;
  for (const node of rows.flat()) {
    for (const dep of node.above) needed += node.row - dep.row - 1;
    if (needed > MOST_LANES) return slots;
  }
  for (const node of rows.flat()) {
    node.above = node.above.map((from) => {
      for (let row = from.row + 1; row < node.row; row++) {
        from = { x: 0, row, width: 0, above: [from] };
        slots[row]!.push(from);
      }
      return from;
    });
  }
  return slots;
}

/** Puts each slot under the middle of its links. Those that would overlap move as one group. */
function place(row: Slot[]) {
  for (const slot of row) slot.x = slot.above.reduce((sum, { x }) => sum + x, 0) / (slot.above.length || 1);
  row.sort((a, b) => a.x - b.x);

  const groups: { left: number; width: number; size: number }[] = [];
  for (const { x, width } of row) {
    let group = { left: x - width / 2, width: width + GAP, size: 1 };
    for (let last; (last = groups.at(-1)) && last.left + last.width > group.left; groups.pop()) {
      const size = last.size + group.size;
      const left = (last.left * last.size + (group.left - last.width) * group.size) / size;
      group = { left, width: last.width + group.width, size };
    }
    groups.push(group);
  }

  let at = 0;
  for (const group of groups) {
    for (const slot of row.slice(at, (at += group.size))) {
      slot.x = Math.round(group.left + slot.width / 2);
      group.left += slot.width + GAP;
    }
  }
}
