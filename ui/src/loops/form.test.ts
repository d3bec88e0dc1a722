import { expect, test } from "vitest";
import { clearForm, editForm, formOf, toOptions } from "./form";

test("what is left empty is left to the engine", () => {
  expect(toOptions({ on: true, check: " ", iterations: "", promise: "" })).toEqual({});
});

test("no check is asked for with an empty one", () => {
  expect(toOptions({ check: "make", noCheck: true })).toEqual({ check: "" });
});

test("typed values are trimmed and read", () => {
  expect(toOptions({ check: " make ", iterations: "10", minutes: "0.5", tokens: " 2000", promise: "OK " })).toEqual({
    check: "make",
    maxIterations: 10,
    maxMinutes: 0.5,
    maxTokens: 2000,
    completionPromise: "OK",
  });
});

test.each([
  [{ iterations: "0" }, "Iterations"],
  [{ iterations: "1.5" }, "Iterations"],
  [{ minutes: "0" }, "Minutes"],
  [{ minutes: "-0.5" }, "Minutes"],
  [{ minutes: "soon" }, "Minutes"],
  [{ tokens: "10k" }, "Tokens"],
])("%o is refused, and never taken for no limit", (form, field) => {
  expect(toOptions(form)).toMatch(field);
});

test("a start clears the form that it used, and no later one", () => {
  editForm("box", { on: true });
  const used = formOf("box");
  editForm("box", { check: "make" });
  clearForm("box", used);
  expect(formOf("box")).toEqual({ on: true, check: "make" });
  clearForm("box", formOf("box"));
  expect(formOf("box")).toEqual({});
});
