import { Circle, CircleCheck, CircleDot } from "lucide-preact";
import type { PlanStep } from "../api/generated";
import styles from "./Items.module.css";

const STATUSES = {
  pending: { Icon: Circle, label: "To do" },
  in_progress: { Icon: CircleDot, label: "In progress" },
  completed: { Icon: CircleCheck, label: "Done" },
};

export function PlanItem({ steps }: { steps: PlanStep[] }) {
  const done = steps.filter(({ status }) => status === "completed").length;
  return (
    <section class={styles.card} aria-label="Plan">
      <h3 class="row">
        Plan
        <small>
          {done} of {steps.length} done
        </small>
      </h3>
      <ol class={styles.steps}>
        {steps.map(({ text, status }) => {
          const { Icon, label } = STATUSES[status];
          return (
            <li data-status={status}>
              <Icon role="img" aria-label={label} />
              {text}
            </li>
          );
        })}
      </ol>
    </section>
  );
}
