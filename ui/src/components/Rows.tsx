import type { ComponentChildren } from "preact";
import styles from "./Rows.module.css";

/** A bordered list in which each row has a name, a line of detail and its controls. */
export function Rows({ children }: { children: ComponentChildren }) {
  return <ul class={styles.rows}>{children}</ul>;
}

export function Row(props: { name: ComponentChildren; detail?: ComponentChildren; children?: ComponentChildren }) {
  return (
    <li class="row">
      <div class="grow">
        <div>{props.name}</div>
        {props.detail && <small>{props.detail}</small>}
      </div>
      {props.children}
    </li>
  );
}
