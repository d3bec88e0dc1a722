import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { IconButton } from "./Button";
import styles from "./Dialog.module.css";
import { useModal } from "./useModal";

interface Props {
  title: string;
  children: ComponentChildren;
  footer?: ComponentChildren;
  onClose(): void;
}

export function Dialog({ title, children, footer, onClose }: Props) {
  return (
    <dialog {...useModal(onClose)} class={styles.dialog} aria-label={title}>
      {/* The focus starts here, so that a stray Enter presses no button. */}
      <header tabIndex={-1} autofocus>
        <h2 class="truncate grow">{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      <div class={`${styles.body} stack`}>{children}</div>
      {footer && <footer>{footer}</footer>}
    </dialog>
  );
}
