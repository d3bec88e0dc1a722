import { expect, test } from "vitest";
import { toTree } from "./tree";

const files = ["a/b/c/one", "a/b/two", "a.txt", "z/three"].map((path) => ({ path }));
const drawn = (closed) => toTree(files, new Set(closed)).map(({ name, depth }) => " ".repeat(depth) + name);

test("a folder that holds only another shares its row, and a closed one hides its files", () => {
  expect(drawn([])).toEqual(["a/b", " c", "  one", " two", "a.txt", "z", " three"]);
  expect(drawn(["a/b/"])).toEqual(["a/b", "a.txt", "z", " three"]);
});
