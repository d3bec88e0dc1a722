import type { Run, Team } from "../api/generated";
import { useElapsed } from "../runs/Elapsed";
import { readBounds } from "./bounds";
import styles from "./Meters.module.css";

export function Meters({ team, run }: { team: Team; run: Run }) {
  const elapsed = useElapsed(run.activeMs, run.runningSince);
  return (
    <footer class={styles.meters} role="group" aria-label="Bounds">
      {readBounds(team, elapsed).map(({ name, used, most, text, meaning, tone }) => (
        <div
          key={name}
          role="meter"
          aria-label={name}
          aria-valuemin={0}
          aria-valuemax={most}
          aria-valuenow={Math.min(used, most)}
          aria-valuetext={text}
          title={meaning}
          data-tone={tone ?? "plain"}
        >
          <span>{name}</span>
          <b>{text}</b>
          <i style={{ "--share": `${Math.min(100, Math.round((100 * used) / most))}%` }} />
        </div>
      ))}
    </footer>
  );
}
