import { useState } from "preact/hooks";
import { agentName } from "../agents/agents";
import { call } from "../api/client";
import type { Approval, Decision, Session } from "../api/generated";
import { Button } from "../components/Button";
import { StateMark } from "../components/StateMark";
import { focusPrompt } from "../composer/PromptBox";
import { KEYS, type Shortcut } from "../shortcuts/keys";
import { useShortcuts } from "../shortcuts/useShortcuts";
import { reportFailure } from "../toasts/toasts";
import styles from "./ApprovalCard.module.css";
import { answersOf, type Reply } from "./answers";
import { Questions } from "./Questions";
import { RequestDetail } from "./RequestDetail";
import { headlineOf, ruleSubject } from "./wording";

const VERBS: Partial<Record<Approval["request"]["type"], [allow: string, deny: string]>> = {
  plan: ["Approve", "Keep planning"],
  questions: ["Answer", "Skip"],
};

/** It never takes the focus, so a key meant for the composer cannot answer it. */
export function ApprovalCard({
  approval,
  session,
  waiting,
  keyboard = true,
}: {
  approval: Approval;
  session: Session;
  waiting: number;
  /** Off where several cards show, so that no key answers one out of sight. */
  keyboard?: boolean;
}) {
  const { id, request, rule } = approval;
  const [replies, setReplies] = useState<Reply[]>([]);
  const [sent, setSent] = useState(false);
  const answers = request.type === "questions" ? answersOf(request.questions, replies) : undefined;
  const incomplete = answers?.some((answer) => answer.length === 0);

  function decide(decision: Decision) {
    if (sent || (decision === "allow" && incomplete) || (decision === "always" && !rule)) return;
    setSent(true);
    if (keyboard) focusPrompt();
    call("approvals.answer", { id, decision, answers: decision === "deny" ? undefined : answers }).catch((error) => {
      setSent(false);
      reportFailure("Could not send your answer")(error);
    });
  }

  const hint = ({ label }: Shortcut) => (keyboard ? label : undefined);
  useShortcuts(
    !keyboard
      ? []
      : [
          [KEYS.allow, () => decide("allow")],
          [KEYS.always, () => decide("always")],
          [KEYS.deny, () => decide("deny")],
        ],
  );

  const [allow, deny] = VERBS[request.type] ?? ["Allow", "Deny"];
  return (
    <section class={styles.card} aria-label="Approval">
      <div class="row" role="alert">
        <StateMark state="waiting" />
        <h2 class="truncate grow">{headlineOf(request, agentName(session.agentId), session.spawnedCwd)}</h2>
        {waiting > 0 && <span class="faint">{waiting} more waiting</span>}
      </div>
      <div class={styles.body}>
        {request.type === "questions" ? (
          <Questions
            questions={request.questions}
            keyboard={keyboard}
            replies={replies}
            onChange={setReplies}
            onSubmit={() => decide("allow")}
          />
        ) : (
          <RequestDetail request={request} cwd={session.spawnedCwd} />
        )}
      </div>
      <footer class="row">
        <Button look="primary" keys={hint(KEYS.allow)} disabled={sent || incomplete} onClick={() => decide("allow")}>
          {allow}
        </Button>
        {rule && (
          <Button keys={hint(KEYS.always)} disabled={sent} onClick={() => decide("always")}>
            Always
          </Button>
        )}
        <Button keys={hint(KEYS.deny)} disabled={sent} onClick={() => decide("deny")}>
          {deny}
        </Button>
        {rule && (
          <small class="truncate grow" title={`Always allows “${ruleSubject(rule)}” in this project`}>
            Always allows <code>{ruleSubject(rule)}</code> in this project
          </small>
        )}
      </footer>
    </section>
  );
}
