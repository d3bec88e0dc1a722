import { MessageCircleQuestionMark, ShieldCheck, ShieldX } from "lucide-preact";
import type { Approval, ApprovalOutcome } from "../api/generated";
import { RequestDetail } from "../approvals/RequestDetail";
import { subjectOf } from "../approvals/wording";
import { Markdown } from "../markdown/Markdown";
import { Fold, type Folding } from "./Fold";
import styles from "./Items.module.css";

const OUTCOMES: Record<ApprovalOutcome, string> = {
  allowed: "Allowed",
  always: "Always allowed",
  denied: "Denied",
  withdrawn: "Not answered",
};

/** What was asked and answered. A plan is here from the start, to be read before it is approved. */
export function ApprovalRecord({ approval, cwd, ...folding }: Folding & { approval: Approval; cwd: string }) {
  const { request, outcome, answers } = approval;
  const granted = outcome === "allowed" || outcome === "always";
  const label = outcome && OUTCOMES[outcome];
  if (request.type === "plan") {
    return (
      <section class={styles.card} aria-label="Proposed plan">
        <h3 class="row">
          Proposed plan <small>{granted ? "Approved" : label}</small>
        </h3>
        {request.plan.trim() ? <Markdown text={request.plan} /> : <p class="faint">The agent wrote no plan down.</p>}
      </section>
    );
  }
  if (request.type === "questions") {
    const answered = answers?.flat().join(", ");
    return (
      <Fold
        icon={MessageCircleQuestionMark}
        label={granted ? "Answered" : "Not answered"}
        subject={answered || subjectOf(request, cwd)}
        {...folding}
      >
        {request.questions.map(({ text }, at) => (
          <div>
            <p class="faint">{text}</p>
            <p>{answers?.[at]?.join(", ")}</p>
          </div>
        ))}
      </Fold>
    );
  }
  const subject = subjectOf(request, cwd);
  return (
    <Fold
      icon={granted ? ShieldCheck : ShieldX}
      label={label}
      subject={request.type === "command" ? <code>{subject}</code> : subject}
      {...folding}
    >
      <RequestDetail request={request} cwd={cwd} />
    </Fold>
  );
}
