import styles from "./StateMark.module.css";

export type State = "idle" | "working" | "waiting" | "done" | "failed";

const NAMES: Record<State, string> = {
  idle: "Idle",
  working: "Working",
  waiting: "Needs you",
  done: "Done, unread",
  failed: "Failed",
};

/** Each state has its own shape as well as its own colour. It is drawn in CSS, since a window may show hundreds. */
export function StateMark({ state, label = NAMES[state] }: { state: State; label?: string }) {
  return <span class={styles.mark} data-state={state} role="img" aria-label={label} title={label} />;
}
