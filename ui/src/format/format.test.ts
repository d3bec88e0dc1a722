import { expect, test } from "vitest";
import { bytes, dollars, tokens } from "./format";

test("amounts are short, and rounding moves to the next unit", () => {
  expect([0, 999, 1500, 999_700, 52_428_800].map(bytes)).toEqual(["0 B", "999 B", "1.5 kB", "1 MB", "52 MB"]);
  expect([950, 12_400].map(tokens)).toEqual(["950", "12k"]);
  expect([0.001, 1.234].map(dollars)).toEqual(["<$0.01", "$1.23"]);
});
