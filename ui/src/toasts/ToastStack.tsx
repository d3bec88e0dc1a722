import { X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { Button, IconButton } from "../components/Button";
import { CodeSpans } from "../components/CodeSpans";
import { VariantIcon } from "../components/Callout";
import styles from "./ToastStack.module.css";
import { dismissToast, toasts, type Toast } from "./toasts";

export function ToastStack() {
  return (
    <section class={styles.toasts} aria-label="Notifications" aria-live="polite">
      {toasts.value.map((toast) => (
        <ToastCard key={toast.id} {...toast} />
      ))}
    </section>
  );
}

function ToastCard({ id, title, variant, lines, action }: Toast & { id: number }) {
  const [held, setHeld] = useState(false);
  const lifetimeMs = action || variant === "error" || variant === "warning" ? 12_000 : 5_000;
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismissToast(id), lifetimeMs);
    return () => clearTimeout(timer);
  }, [id, title, held, lifetimeMs]);

  return (
    <div
      class={styles.toast}
      data-tone={variant}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocusIn={() => setHeld(true)}
      onFocusOut={() => setHeld(false)}
    >
      <VariantIcon variant={variant} />
      <div class={styles.body} data-brief={!lines?.length || undefined}>
        <h3>{title}</h3>
        {lines?.map((line) => (
          <p>
            <CodeSpans text={line} />
          </p>
        ))}
        {action && (
          <Button
            small
            onClick={() => {
              dismissToast(id);
              action.run();
            }}
          >
            {action.label}
          </Button>
        )}
      </div>
      <IconButton small icon={X} label="Dismiss" onClick={() => dismissToast(id)} />
    </div>
  );
}
