import type { Gate } from "../api/generated";
import { Section } from "../components/Page";
import styles from "./Run.module.css";

export function Decisions({ gates }: { gates: readonly Gate[] }) {
  const decided = gates.filter(({ resolution }) => resolution !== undefined);
  if (decided.length === 0) return null;
  return (
    <Section title="Decisions">
      {decided.map(({ id, question, resolution }) => (
        <div key={id}>
          <p class={`${styles.text} faint`}>{question}</p>
          <p class={styles.text}>{resolution}</p>
        </div>
      ))}
    </Section>
  );
}
