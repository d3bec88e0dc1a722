import type { ComponentChildren } from "preact";
import styles from "./Page.module.css";

interface Props {
  title: string;
  summary?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, summary, actions, children }: Props) {
  return (
    <section class={styles.page} aria-label={title}>
      <div>
        <header class="row">
          <div class="grow">
            <h1>{title}</h1>
            {summary && <p class="faint">{summary}</p>}
          </div>
          {actions}
        </header>
        {children}
      </div>
    </section>
  );
}

export function Section({ title, actions, children }: Omit<Props, "summary">) {
  return (
    <section class={styles.section} aria-label={title}>
      <div class="row">
        <h2 class="grow">{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}
