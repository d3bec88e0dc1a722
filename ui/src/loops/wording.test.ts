import { expect, test } from "vitest";
import { forecast } from "./wording";

const project = (check, trusted = true) => ({ value: { commands: { check }, trusted } });

test.each([
  [{}, project(undefined), undefined, /^Unverified/],
  [{ check: "" }, project("make"), undefined, /^Unverified/],
  [{}, project("make"), undefined, /done and the project’s check passes\.$/],
  [{}, project(undefined), "Codex", /done and Codex accepts the work\.$/],
  [{ check: "make" }, {}, "Codex", /done, the check passes and Codex accepts the work\.$/],
  [{}, {}, undefined, /if it has one/],
  [{}, { problem: { message: "No such folder." } }, undefined, /No such folder/],
])("the forecast for %o in %j", (options, details, verifier, text) => {
  expect(forecast(options, details, verifier).text).toMatch(text);
});

test("trust is needed only for the project's own check", () => {
  const needsTrust = (options) => Boolean(forecast(options, project("make", false)).needsTrust);
  expect([{}, { check: "make test" }, { check: "" }].map(needsTrust)).toEqual([true, false, false]);
});
