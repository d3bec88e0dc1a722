import type { Member } from "../api/generated";
import styles from "./MemberName.module.css";

export function MemberName({ member: { name, color } }: { member: Member }) {
  return (
    <span class={`${styles.name} truncate`} style={colorOf(color)}>
      {name}
    </span>
  );
}

/** Sets `--member` for an element and what it holds. */
export const colorOf = (color: Member["color"]) => ({ "--member": `var(--member-${color})` });
