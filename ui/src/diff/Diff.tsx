import { useMemo, useState } from "preact/hooks";
import type { FileDiff } from "../api/generated";
import { Button } from "../components/Button";
import { count, relativeTo } from "../format/format";
import styles from "./Diff.module.css";
import { LineCounts } from "./LineCounts";
import { parsePatch } from "./patch";

const LINES_AT_A_TIME = 300;
const SIGNS = { added: "+", removed: "−", kept: "", gap: "" };

export function Diff({ diff, cwd }: { diff: FileDiff; cwd: string }) {
  const lines = useMemo(() => parsePatch(diff.patch), [diff.patch]);
  const [shown, setShown] = useState(LINES_AT_A_TIME);
  const path = relativeTo(cwd, diff.path);
  return (
    <figure class={styles.diff}>
      <figcaption class="row">
        <span class="truncate grow" title={diff.path}>
          {path}
        </span>
        <LineCounts diffs={[diff]} />
      </figcaption>
      <div class={styles.lines} role="group" aria-label={`Changes to ${path}`} tabIndex={0}>
        {lines.slice(0, shown).map(({ change, number, text }) => (
          <div data-change={change} data-number={number}>
            <code data-sign={SIGNS[change]}>{text}</code>
          </div>
        ))}
        {shown < lines.length ? (
          <Button small look="quiet" onClick={() => setShown(shown + LINES_AT_A_TIME)}>
            Show more ({count(lines.length - shown, "line")} left)
          </Button>
        ) : (
          diff.truncated && <p class="faint">The rest of this change is too long to show.</p>
        )}
      </div>
    </figure>
  );
}
