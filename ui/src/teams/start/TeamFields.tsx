import type { ComponentProps } from "preact";
import styles from "./Start.module.css";
import { TeamPicker } from "./TeamPicker";

/** The picker at the foot of the new-session box. */
export function TeamFields(props: ComponentProps<typeof TeamPicker>) {
  return (
    <div class={styles.fields}>
      <TeamPicker {...props} />
    </div>
  );
}
