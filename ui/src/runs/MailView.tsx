import { ArrowRight, ArrowUp, Mail as MailIcon } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Mail, MailKind, MailState } from "../api/generated";
import { Button } from "../components/Button";
import { Menu } from "../components/Menu";
import { Empty } from "../components/Placeholder";
import { PromptBox } from "../composer/PromptBox";
import { draftOf, editDraft, isBlank, NOTHING, putBack } from "../drafts/drafts";
import { dateAndTime, timeOfDay } from "../format/format";
import { sessions } from "../state/store";
import { reportFailure } from "../toasts/toasts";
import { liveAttempts, MAIL_KEPT } from "./details";
import { nameOf } from "./handles";
import styles from "./MailView.module.css";
import shared from "./Run.module.css";
import type { RunProps } from "./RunView";

const KINDS: Record<MailKind, string> = {
  message: "",
  question: "Question",
  reply: "Reply",
  result: "Result",
  decision: "Decision",
};
const STATES: Record<MailState, string> = { pending: "Not delivered yet", delivered: "", withdrawn: "Withdrawn" };

export function MailView({ run, details }: RunProps) {
  const { mail } = details;
  const list = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  const name = (handle: string) => nameOf(handle, run.id, details);
  useLayoutEffect(() => void (atEnd.current && list.current!.scrollTo(0, list.current!.scrollHeight)), [mail]);

  const recipients = [run.coordinator, ...liveAttempts(details).map(({ to }) => to)].filter((key) =>
    sessions.value.has(key),
  );
  return (
    <>
      <div
        ref={list}
        class={styles.list}
        role="log"
        aria-label="Mail"
        tabIndex={0}
        onScroll={({ currentTarget: box }) => (atEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 8)}
      >
        {mail.length === 0 && (
          <Empty icon={MailIcon} title="No mail yet">
            What the coordinator and the workers tell each other, and you, is kept here.
          </Empty>
        )}
        {mail.length === MAIL_KEPT && <p class="faint">Only the latest {MAIL_KEPT} are shown.</p>}
        {mail.map((letter) => (
          <Letter key={letter.id} letter={letter} from={name(letter.from)} to={name(letter.to)} />
        ))}
      </div>
      {recipients.length > 0 && (
        <Compose draftId={`mail:${run.id}`} recipients={[...new Set(recipients)]} name={name} />
      )}
    </>
  );
}

function Letter({ letter, from, to }: { letter: Mail; from: string; to: string }) {
  const notes = [KINDS[letter.kind], letter.open && "Unanswered", letter.to !== "user" && STATES[letter.state]];
  return (
    <article>
      <div class="row">
        <h3 class="truncate">{from}</h3>
        <ArrowRight class="faint" role="img" aria-label="to" />
        <span class="truncate grow">{to}</span>
        <small title={dateAndTime(letter.createdAt)}>
          {[...notes, timeOfDay(letter.createdAt)].filter(Boolean).join(" · ")}
        </small>
      </div>
      <p class={shared.text}>{letter.text}</p>
    </article>
  );
}

function Compose({
  draftId,
  recipients,
  name,
}: {
  draftId: string;
  recipients: string[];
  name(handle: string): string;
}) {
  // If the recipient goes, the mail must not pass silently to another.
  const [to, setTo] = useState(recipients[0]!);

  function send() {
    const content = draftOf(draftId);
    editDraft(draftId, NOTHING);
    call("orchestration.send", { to, text: content.text }).catch((error) => {
      putBack(draftId, content);
      reportFailure("Could not send the mail")(error);
    });
  }

  const items = recipients.map((handle) => ({ label: name(handle), checked: handle === to, run: () => setTo(handle) }));
  return (
    <div class={styles.compose}>
      <PromptBox
        draftId={draftId}
        label="Write mail"
        placeholder="It arrives as the agent's next turn…"
        rows={1}
        takesImages={false}
        onSubmit={send}
      >
        <Menu label="Recipient" value={`To ${name(to)}`} items={items} />
        <span class="grow" />
        <Button look="primary" icon={ArrowUp} disabled={isBlank(draftOf(draftId))} onClick={send}>
          Send
        </Button>
      </PromptBox>
    </div>
  );
}
