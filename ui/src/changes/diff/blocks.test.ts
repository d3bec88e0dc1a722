import { expect, test } from "vitest";
import { toBlocks } from "./blocks";
import { toPieces } from "./pieces";

const PATCH = "@@ -1,4 +1,4 @@\n keep\n-let a = one;\n-gone\n+let a = two;\n keep\n+new\n@@ -9 +9,2 @@\n-x\n+y\n+z\n";

test("a split diff puts each removed line beside the one that replaces it", () => {
  const drawn = toBlocks(PATCH, true).map(({ rows }) => rows.map((row) => row.map((line) => line?.text).join("|")));
  expect(drawn).toEqual([
    ["keep|keep", "let a = one;|let a = two;", "gone|", "keep|keep", "|new"],
    ["x|y", "|z"],
  ]);
});

test("a long hunk is several blocks, of which the first names it", () => {
  const blocks = toBlocks(`@@ -0,0 +1,90 @@\n${"+a\n".repeat(90)}`, false);
  expect(blocks.map(({ hunk, rows }) => [hunk, rows.length])).toEqual([
    [0, 40],
    [undefined, 40],
    [undefined, 10],
  ]);
});

test("only the words that differ are marked, across syntax", () => {
  const [first, second] = toBlocks(PATCH, false);
  const pieces = toPieces(first.rows[3][0], [{ text: "let", syntax: "keyword" }, { text: " a = two;" }]);
  expect(pieces.map(({ text, changed }) => (changed ? `[${text}]` : text))).toEqual(["let", " a = ", "[two]", ";"]);
  expect(toPieces(second.rows[1][0])[0].changed).toBe(false);
});
