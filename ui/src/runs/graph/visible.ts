// The part of a layout that lies in view, as nodes and as SVG paths.
import type { Box } from "../useViewport";
import { isNode, NODE, rowAt, topOf, type Layout, type Node, type Slot } from "./layout";

/** More than this can be neither read nor drawn quickly. */
export const MOST_LINKS = 150;

const BEND = 24;

export function nodesIn({ rows }: Layout, view: Box): Node[] {
  return rows
    .slice(Math.max(0, rowAt(view.top)), Math.max(0, rowAt(view.bottom) + 1))
    .flatMap((row) => row.filter(({ x }) => x + NODE.width / 2 >= view.left && x - NODE.width / 2 <= view.right));
}

/** From the dependency, through any lanes, to the task that waits. */
function routeOf(above: Slot, node: Node): Slot[] {
  const route = [above, node];
  while (!isNode(route[0]!)) route.unshift(route[0]!.above[0]!);
  return route;
}

function crosses(route: Slot[], view: Box): boolean {
  const inRows = topOf(route[0]!.row) <= view.bottom && topOf(route.at(-1)!.row) >= view.top;
  return inRows && route.some(({ x }) => x >= view.left) && route.some(({ x }) => x <= view.right);
}

function pathOf([first, ...rest]: Slot[]): string {
  let [x, y] = [first!.x, topOf(first!.row) + NODE.height];
  let path = `M${x} ${y}`;
  for (const slot of rest) {
    const top = topOf(slot.row);
    path += `C${x} ${y + BEND} ${slot.x} ${top - BEND} ${slot.x} ${top}`;
    [x, y] = [slot.x, top + NODE.height];
    if (!isNode(slot)) path += `V${y}`;
  }
  return path;
}

/** One path for each link in view, or nothing when there are too many. */
export function linksIn({ rows }: Layout, view: Box): string[] | undefined {
  const paths: string[] = [];
  for (const node of rows.slice(Math.max(0, rowAt(view.top))).flat()) {
    for (const above of node.above) {
      if (isNode(above) && topOf(above.row) > view.bottom) continue;
      const route = routeOf(above, node);
      if (crosses(route, view) && paths.push(pathOf(route)) > MOST_LINKS) return undefined;
    }
  }
  return paths;
}

/** The links to and from one task. Of very many, those to the nearest tasks are given. */
export function linksOf({ rows }: Layout, chosen: Node): string[] {
  const incoming = chosen.above.map((above) => routeOf(above, chosen));
  const outgoing = rows
    .slice(chosen.row + 1)
    .flat()
    .flatMap((node) => node.above.filter((above) => sourceOf(above) === chosen).map((above) => routeOf(above, node)));
  const span = (route: Slot[]) => route.at(-1)!.row - route[0]!.row;
  return [...incoming, ...outgoing]
    .sort((a, b) => span(a) - span(b))
    .slice(0, MOST_LINKS)
    .map(pathOf);
}

const sourceOf = (slot: Slot): Node => (isNode(slot) ? slot : sourceOf(slot.above[0]!));

export const outlineOf = ({ x, row }: Node) =>
  `M${x - NODE.width / 2} ${topOf(row)}h${NODE.width}v${NODE.height}h${-NODE.width}z`;
