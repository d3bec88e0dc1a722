import { expect, test } from "vitest";
import { readLoopMessage } from "./message";

test("a loop's message is split at its count", () => {
  expect(readLoopMessage("Fix it\n\n[Loop: iteration 1 of 10]\n\nWhen done…").prompt).toBe("Fix it");
  expect(readLoopMessage("[Loop: iteration 3 of 10]\n\nVerification failed.\n> output")).toEqual({
    prompt: "",
    count: "3 of 10",
    gist: "Verification failed.",
  });
});

test("a mention of the count is not one", () => {
  expect(readLoopMessage("What does [Loop: iteration 3 of 10] mean?")).toBeUndefined();
});
