import { ArrowRight, ArrowUp, Mail as MailIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Mail, MailKind, MailState, TeamId } from "../api/generated";
import { Button } from "../components/Button";
import { Menu } from "../components/Menu";
import { Empty } from "../components/Placeholder";
import { PromptBox } from "../composer/PromptBox";
import { draftOf, editDraft, isBlank, putBack } from "../drafts/drafts";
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

export function Letter({ letter, from, to }: { letter: Mail; from: ComponentChildren; to: ComponentChildren }) {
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

export function mailDraft(draftId: string, to: string, teamRunId?: TeamId) {
  const content = draftOf(draftId);
  // Mail takes no images, so they stay in the box.
  editDraft(draftId, { text: "" });
  call("orchestration.send", { to, text: content.text, teamRunId }).catch((error) => {
    putBack(draftId, content);
    reportFailure("Could not send the mail")(error);
  });
}

interface ComposeProps {
  draftId: string;
  recipients: string[];
  /** Chosen to begin with. */
  first?: string;
  teamRunId?: TeamId;
  name(handle: string): string;
  onSend?(): void;
}

export function Compose({ draftId, recipients, first, teamRunId, name, onSend }: ComposeProps) {
  // If the recipient goes, the mail must not pass silently to another.
  const [to, setTo] = useState(first ?? recipients[0]!);

  function send() {
    mailDraft(draftId, to, teamRunId);
    onSend?.();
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
