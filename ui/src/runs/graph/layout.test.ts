import { describe, expect, test } from "vitest";
import { isNode, layOut, NODE, topOf } from "./layout";
import { moved } from "./moves";
import { linksIn, linksOf, MOST_LINKS, nodesIn } from "./visible";

const graph = (size, depsOf) =>
  Array.from({ length: size }, (_, at) => ({ id: `${at}`, deps: depsOf(at).map(String) }));
const upTo = (end) => [...Array(end).keys()];
const whole = ({ width, height }) => ({ left: 0, top: 0, right: width, bottom: height });

function tangle(size, seed) {
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  return graph(size, (at) => [...new Set(upTo(at && below(4)).map(() => below(at)))]).reverse();
}

const DIAMOND = graph(4, (at) => [[], [0], [0], [1, 2]][at]);
const SHAPES = {
  wide: graph(1000, () => []),
  deep: graph(20_000, (at) => (at ? [at - 1] : [])).reverse(),
  dense: graph(500, upTo),
  "small and tangled": tangle(15, 1),
  "large and tangled": tangle(1000, 2),
};

describe.each(Object.entries(SHAPES))("a %s graph", (_, shape) => {
  const layout = layOut(shape);

  test("has each task below its dependencies, inside the sheet and clear of the others", () => {
    const rowOf = (id) => layout.nodes.get(id).row;
    expect(layout.rows.flat()).toHaveLength(shape.length);
    expect(shape.filter(({ id, deps }) => deps.some((dep) => rowOf(dep) >= rowOf(id)))).toEqual([]);
    const misplaced = layout.rows.flatMap((row) =>
      row.filter(
        ({ x }, at) => x < (row[at - 1]?.x ?? -NODE.width / 2) + NODE.width || x + NODE.width / 2 > layout.width,
      ),
    );
    expect(misplaced).toHaveLength(0);
    expect(topOf(layout.rows.length - 1) + NODE.height).toBeLessThan(layout.height);
  });

  test("draws a screenful, however large it is", () => {
    const { x, row } = layout.rows[layout.rows.length >> 1][0];
    const view = { left: x - 500, right: x + 500, top: topOf(row) - 400, bottom: topOf(row) + 400 };
    const shown = nodesIn(layout, view);
    expect(shown.includes(layout.rows[row][0])).toBe(true);
    expect(shown.length).toBeLessThan(80);
    expect(linksOf(layout, shown[0]).length).toBeLessThanOrEqual(MOST_LINKS);
  });
});

test("a wide level becomes a block", () => {
  const { width, height } = layOut(SHAPES.wide);
  expect(Math.max(width / height, height / width)).toBeLessThan(2);
});

test("a diamond is symmetric, and a task's own links are those to and from it", () => {
  const layout = layOut(DIAMOND);
  const [top, left, right, bottom] = [...layout.nodes.values()];
  expect([top.x, bottom.x]).toEqual([(left.x + right.x) / 2, top.x]);
  expect(linksIn(layout, whole(layout))).toHaveLength(4);
  expect(linksOf(layout, left)).toHaveLength(2);
});

test("a link that skips a row passes beside that row's task", () => {
  const layout = layOut(graph(3, upTo));
  const lane = layout.nodes.get("2").above.find((slot) => !isNode(slot));
  expect(Math.abs(lane.x - layout.nodes.get("1").x)).toBeGreaterThan(NODE.width / 2);
  expect(linksOf(layout, layout.nodes.get("0"))).toHaveLength(2);
});

test("links are left out when there are too many to read", () => {
  const layout = layOut(SHAPES.dense);
  expect(linksIn(layout, { ...whole(layout), bottom: 800 })).toBeUndefined();
});

test("a dependency that has gone is passed over", () => {
  expect(layOut([{ id: "a", deps: ["gone"] }]).nodes.get("a").row).toBe(0);
});

test("arrow keys reach every task and stop at the edges", () => {
  const layout = layOut(DIAMOND);
  let node;
  const keys = ["ArrowDown", "ArrowUp", "ArrowDown", "ArrowRight", "ArrowRight", "End", "ArrowDown", "Home"];
  expect(keys.map((key) => (node = moved(layout, node, key)).id).join("")).toBe("00122330");
  expect(moved(layout, node, "a")).toBeUndefined();
});
