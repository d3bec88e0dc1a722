import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Problem, Variant } from "../api/generated";
import styles from "./Callout.module.css";
import { CodeSpans } from "./CodeSpans";

const ICONS = { info: Info, success: CircleCheck, warning: TriangleAlert, error: CircleAlert };

export function VariantIcon({ variant }: { variant: Variant }) {
  const Icon = ICONS[variant];
  return <Icon class={styles.icon} />;
}

interface Props {
  variant: Variant;
  title?: string;
  actions?: ComponentChildren;
  children?: ComponentChildren;
  role?: "alert" | "status";
}

export function Callout({ variant, title, actions, children, role }: Props) {
  return (
    <div class={styles.callout} data-tone={variant} role={role}>
      <VariantIcon variant={variant} />
      <div class={styles.body}>
        {title && <h3>{title}</h3>}
        {children}
      </div>
      {actions && <div class={styles.actions}>{actions}</div>}
    </div>
  );
}

/** What went wrong, and what to do next. */
export function ProblemCallout({ problem, children, ...rest }: Omit<Props, "variant"> & { problem: Problem }) {
  return (
    <Callout variant="error" role="alert" {...rest}>
      {[problem.message, ...problem.nextSteps].map((line) => (
        <p>
          <CodeSpans text={line} />
        </p>
      ))}
      {children}
    </Callout>
  );
}
