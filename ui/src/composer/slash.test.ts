import { expect, test } from "vitest";
import { completions } from "./slash";

const commands = ["code-review", "review-all", "review", "init"].map((name) => ({ name, description: "" }));
const names = (text) => completions(text, commands).map(({ name }) => name);

test("an exact name comes first, then those that start with the text", () => {
  expect(names("/Review")).toEqual(["review", "review-all", "code-review"]);
  expect(names("/")).toHaveLength(4);
});

test.each(["", "see /init", "/init now", "/usr/bin"])("%j is not completed", (text) => {
  expect(names(text)).toEqual([]);
});
