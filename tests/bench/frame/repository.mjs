import { createHash } from "node:crypto";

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
