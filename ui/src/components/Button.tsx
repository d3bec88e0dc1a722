import type { LucideIcon } from "lucide-preact";
import type { ButtonHTMLAttributes } from "preact";
import styles from "./Button.module.css";

interface Props extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "class"> {
  look?: "primary" | "plain" | "quiet" | "danger";
  small?: boolean;
  icon?: LucideIcon;
  /** The keyboard shortcut, shown after the text. */
  keys?: string;
}

export function Button({ look = "plain", small, icon: Icon, keys, children, ...rest }: Props) {
  return (
    <button type="button" class={styles.button} data-look={look} data-small={small || undefined} {...rest}>
      {Icon && <Icon />}
      {children}
      {keys && <kbd aria-hidden>{keys}</kbd>}
    </button>
  );
}

export function IconButton({ label, keys, ...rest }: Props & { icon: LucideIcon; label: string }) {
  return <Button look="quiet" data-square aria-label={label} title={keys ? `${label} (${keys})` : label} {...rest} />;
}
