import { expect, test } from "vitest";
import { parsePatch } from "./patch";

test.each(["\n", "\r\n"])("lines ending in %j are numbered through every hunk", (ending) => {
  const patch = [
    "@@ -3,2 +3,3 @@ fn main",
    " a",
    "-b",
    "+c",
    "++d",
    "@@ -20 +21 @@",
    "-e",
    "\\ No newline at end of file",
    "",
  ];
  expect(parsePatch(patch.join(ending))).toEqual([
    { change: "kept", number: 3, oldNumber: 3, text: "a" },
    { change: "removed", number: 4, text: "b" },
    { change: "added", number: 4, text: "c" },
    { change: "added", number: 5, text: "+d" },
    { change: "gap", text: "" },
    { change: "removed", number: 20, text: "e" },
  ]);
});
