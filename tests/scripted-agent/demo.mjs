// A fixed job for any small repository. It reads, edits and runs for real, and says that no model is behind it.
import { existsSync, readFileSync } from "node:fs";
import { toolText } from "./turn.mjs";

const PACE = 25;
const STEPS = ["Read the README", "Note the task in TODO.md", "Check the result"];

/**
 * @param {import("./turn.mjs").Turn} turn
 * @param {string} prompt
 */
export async function playDemo(turn, prompt) {
  const read = (/** @type {string} */ path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
  const reach = (/** @type {number} */ step) =>
    turn.plan(STEPS.map((text, index) => (index < step ? `+${text}` : index === step ? `>${text}` : text)));
  const task = `- [ ] ${prompt.trim().split("\n")[0]}`;
  const check = existsSync("package.json") ? "npm test" : "git status --short";

  await turn.think("I should see what the project is before I change anything.", PACE);
  await turn.say("I'll read the project, note your task, and check that nothing broke.", PACE);
  await reach(0);
  await turn.tool({ kind: "read", title: "README.md" }, false, () => ({ content: toolText(read("README.md")) }));
  await reach(1);
  if (turn.cancel.signal.aborted) return;
  if (!(await turn.write("TODO.md", `${read("TODO.md") || "# To do\n\n"}${task}\n`))) {
    return turn.say("The edit was refused, so I changed nothing.", PACE);
  }
  await reach(2);
  const result = await turn.run(check, true);
  if (result) await reach(3);
  const outcome = result ? (result.exit === 0 ? "**passed**" : "**failed**") : "was refused, so it did not run";
  const summary = [
    "I added your task to `TODO.md`:",
    `\`\`\`markdown\n${task}\n\`\`\``,
    `\`${check}\` ${outcome}.`,
    "I'm the demo agent, and play this same job for every prompt. Choose Claude or Codex for real work.",
  ];
  await turn.say(summary.join("\n\n"), PACE);
}
