import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { IconButton } from "./Button";
import styles from "./Dialog.module.css";
import { useModal } from "./useModal";

interface Props {
  title: string;
  children: ComponentChildren;
  footer?: ComponentChildren;
  /** Beside the title. */
  actions?: ComponentChildren;
  /** It takes most of the window, and its content does its own scrolling. */
  wide?: boolean;
  onClose(): void;
}

export function Dialog({ title, children, footer, actions, wide, onClose }: Props) {
  return (
    <dialog {...useModal(onClose)} class={styles.dialog} data-wide={wide || undefined} aria-label={title}>
      {/* The focus starts here, so that a stray Enter presses no button. */}
      <header tabIndex={-1} autofocus>
        <h2 class="truncate grow">{title}</h2>
        {actions}
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      <div class={wide ? styles.filling : `${styles.body} stack`}>{children}</div>
      {footer && <footer>{footer}</footer>}
    </dialog>
  );
}
