// What a view shows in place of its content: while it loads, when it fails, and when there is none.
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { asProblem } from "../api/client";
import type { Problem } from "../api/generated";
import { Button } from "./Button";
import { ProblemCallout } from "./Callout";
import styles from "./Placeholder.module.css";

export function Empty(props: { icon: LucideIcon; title: string; children: ComponentChildren }) {
  return (
    <div class={styles.placeholder}>
      <props.icon />
      <h2>{props.title}</h2>
      <p>{props.children}</p>
    </div>
  );
}

/** It stays invisible for a moment, so that quick loads do not flash. */
export function Loading({ children }: { children: string }) {
  return (
    <p class={styles.loading} role="status">
      {children}
    </p>
  );
}

export function Failed({ title, problem, retry }: { title: string; problem: Problem; retry(): unknown }) {
  const again = (
    <Button small onClick={retry}>
      Try again
    </Button>
  );
  return <ProblemCallout title={title} problem={problem} actions={again} />;
}

/** A view that throws while drawing leaves the rest of the window usable. */
export function Guarded({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary();
  if (!error) return <>{children}</>;
  return (
    <Centered>
      <Failed title="Could not show this view" problem={asProblem(error)} retry={retry} />
    </Centered>
  );
}

export function Centered({ children }: { children: ComponentChildren }) {
  return <div class={styles.centered}>{children}</div>;
}
