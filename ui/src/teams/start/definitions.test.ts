import { expect, test } from "vitest";
import { chosenOf } from "./definitions";

test("the user's choice stands even if it cannot start, and the default is the nearest that can", () => {
  const definitions = [
    { name: "build", scope: "user" },
    { name: "mine", scope: "user", path: "mine.toml" },
    { name: "theirs", scope: "project", path: "theirs.toml", untrusted: true },
  ];
  const chosen = ["theirs", undefined, "of-another-project"].map((name) => chosenOf(definitions, name).name);
  expect(chosen).toEqual(["theirs", "mine", "mine"]);
});
