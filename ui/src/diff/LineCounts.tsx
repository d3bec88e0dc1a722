import type { FileDiff } from "../api/generated";
import styles from "./LineCounts.module.css";

export function LineCounts({ diffs }: { diffs: readonly Pick<FileDiff, "added" | "removed">[] }) {
  const total = (field: "added" | "removed") => diffs.reduce((sum, diff) => sum + diff[field], 0);
  return (
    <span class={styles.counts}>
      {total("added") > 0 && <ins>+{total("added")}</ins>}
      {total("removed") > 0 && <del>−{total("removed")}</del>}
    </span>
  );
}
