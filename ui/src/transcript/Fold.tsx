import { ChevronDown, ChevronRight, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import styles from "./Fold.module.css";

export interface Folding {
  open: boolean;
  onToggle(event: Event): void;
}

interface Props extends Folding {
  icon: LucideIcon;
  label?: string;
  subject?: ComponentChildren;
  /** At the end of the line: a status, or counts. */
  note?: ComponentChildren;
  /** There is nothing to open. */
  bare?: boolean;
  children?: ComponentChildren;
}

/** One line that opens to its detail. */
export function Fold({ icon: Icon, label, subject, note, bare, open, onToggle, children }: Props) {
  const Chevron = open ? ChevronDown : ChevronRight;
  return (
    <>
      <button class={styles.line} disabled={bare} aria-expanded={bare ? undefined : open} onClick={onToggle}>
        <Icon />
        {label && <span class={`${styles.label} truncate`}>{label}</span>}
        {subject && <span class="truncate">{subject}</span>}
        {note}
        {!bare && <Chevron class={styles.chevron} />}
      </button>
      {open && !bare && children && <div class={styles.detail}>{children}</div>}
    </>
  );
}
