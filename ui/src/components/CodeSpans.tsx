import styles from "./CodeSpans.module.css";

/** The engine's messages put commands and paths in backticks. */
export function CodeSpans({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code class={styles.code}>{part}</code> : part))}</>;
}
