import { createHash } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";

/** Files of about 4 KB, a hundred to a folder. */
function sourceFiles(count) {
  const text = (index) => `${createHash("sha256").update(String(index)).digest("hex")}\n`.repeat(63);
  const files = Array.from({ length: count }, (_, index) => [
    `src/${Math.floor(index / 100)}/${index}.txt`,
    text(index),
  ]);
  return Object.fromEntries(files);
}

/** Packed, as a clone is. */
export function repositoryOf(sandbox, count) {
  sandbox.run("git", ["config", "--global", "gc.auto", "0"]);
  const root = sandbox.repository("project", sourceFiles(count));
  sandbox.git(root, "gc", "--quiet");
  return root;
}

/** Git reads again every file that was written in the same second as the index, until the index is written later. */
export async function settleIndexes(sandbox, folders) {
  await pause(2000);
  for (const folder of folders) sandbox.git(folder, "status");
}
