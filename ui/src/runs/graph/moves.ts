import { rowAt, type Layout, type Node } from "./layout";

const ROW_STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -8,
  PageDown: 8,
  Home: -Infinity,
  End: Infinity,
};
const SIDE_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

function nearest({ rows }: Layout, row: number, x: number): Node {
  const distance = (node: Node) => Math.abs(node.x - x);
  return rows[Math.max(0, Math.min(rows.length - 1, row))]!.reduce((best, node) =>
    distance(node) < distance(best) ? node : best,
  );
}

export const nodeNear = (layout: Layout, x: number, y: number) => nearest(layout, rowAt(y), x);

/** Where a key moves the selection, if it is one that does. */
export function moved(layout: Layout, from: Node | undefined, key: string): Node | undefined {
  const [down, right] = [ROW_STEPS[key], SIDE_STEPS[key]];
  if (!down && !right) return undefined;
  if (!from) return layout.rows.at(key === "End" ? -1 : 0)![0];
  if (down) return nearest(layout, from.row + down, from.x);
  const row = layout.rows[from.row]!;
  return row[row.indexOf(from) + right!] ?? from;
}
