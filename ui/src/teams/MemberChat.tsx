import { ArrowUp, CornerDownRight, Maximize2, MessageSquare } from "lucide-preact";
import { call } from "../api/client";
import type { Member, Session, Team } from "../api/generated";
import { ApprovalCard } from "../approvals/ApprovalCard";
import { chatOf } from "../chat/chats";
import { Button, IconButton } from "../components/Button";
import { Callout } from "../components/Callout";
import { Centered, Empty, Loading } from "../components/Placeholder";
import { StateMark } from "../components/StateMark";
import { Stop } from "../composer/Composer";
import { PromptBox } from "../composer/PromptBox";
import { Queue } from "../composer/Queue";
import { sendDraft } from "../composer/send";
import { draftOf, isBlank } from "../drafts/drafts";
import { liveAttempts } from "../runs/details";
import { mailDraft } from "../runs/MailView";
import { interrupt } from "../session/actions";
import { isBusy } from "../session/attention";
import { useMarkRead } from "../session/SessionView";
import view from "../session/SessionView.module.css";
import { approvals, sessions } from "../state/store";
import { openTab } from "../tabs/actions";
import { reportFailure } from "../toasts/toasts";
import { Transcript } from "../transcript/Transcript";
import styles from "./Chats.module.css";
import { describeMember } from "./MemberList";
import { colorOf, MemberName } from "./MemberName";
import { memberStanding, takesMail } from "./standing";
import type { TeamProps } from "./TeamView";

interface Props extends TeamProps {
  member: Member;
  inView: boolean;
  /** Page Up and Page Down scroll this one. */
  focused: boolean;
  onFocus(): void;
}

export function MemberChat({ team, details, member, inView, focused, onFocus }: Props) {
  const { name, sessionKey, problem } = member;
  const session = sessions.value.get(sessionKey ?? "");
  const standing = memberStanding(member, team, sessions.value);
  const held = details.tasks.get(liveAttempts(details).find(({ to }) => to === sessionKey)?.task ?? "");
  const unsent = details.mail.filter(
    ({ from, to, state }) => from === "user" && to === sessionKey && state === "pending",
  );
  const [approval, ...later] = approvals.value.filter((asked) => asked.sessionKey === sessionKey);
  const chat = session && inView ? chatOf(session.key) : undefined;
  useMarkRead(chat?.sessionKey);
  return (
    <section
      class={styles.chat}
      style={colorOf(member.color)}
      aria-label={`Chat of ${name}`}
      data-chat
      onFocusIn={onFocus}
    >
      <header>
        <div class="row">
          <h2 class="row">
            <MemberName member={member} />
          </h2>
          <small class="truncate grow">{describeMember(member)}</small>
          {session && (
            <IconButton small icon={Maximize2} label={`Open ${name} in its tab`} onClick={() => openTab(session.key)} />
          )}
        </div>
        <div class="row">
          <StateMark {...standing} />
          <small class="truncate" title={held?.title}>
            {[standing.label, held?.title].filter(Boolean).join(" · ")}
          </small>
        </div>
      </header>
      <div class={view.transcript}>
        {!session && <Absent team={team} member={member} />}
        {session && chat && <Transcript key={chat.id} session={session} chat={chat} keyboard={focused} />}
      </div>
      {session && (
        <div class={styles.dock}>
          {problem && !session.problem && (
            <Callout variant="error">
              <p>{problem}</p>
            </Callout>
          )}
          {approval && (
            <ApprovalCard
              key={approval.id}
              approval={approval}
              session={session}
              waiting={later.length}
              keyboard={false}
            />
          )}
          {chat && chat.queue.value.length > 0 && <Queue session={session} chat={chat} draftId={session.key} />}
          {unsent.length > 0 && (
            <p class="row faint" role="status" title="It arrives with the member's next turn">
              <CornerDownRight />
              <span class="truncate grow">{unsent.at(-1)!.text.slice(0, 300)}</span>
              <small>{unsent.length} waiting</small>
            </p>
          )}
          <MemberComposer team={team} name={name} session={session} />
        </div>
      )}
    </section>
  );
}

/** While the team takes mail a message is mail, so that it keeps to the bounds and is in the timeline. */
function MemberComposer({ team, name, session }: { team: Team; name: string; session: Session }) {
  const { key } = session;
  function send() {
    chatOf(key).following.value = true;
    if (takesMail(team)) mailDraft(key, key, team.teamRunId);
    else void sendDraft(key, key, { steer: false });
  }
  return (
    <PromptBox
      compact
      draftId={key}
      label={`Message ${name}`}
      placeholder={`Message ${name}…`}
      rows={1}
      takesImages={false}
      onSubmit={send}
    >
      {isBusy(session) && (
        <IconButton small look="plain" icon={Stop} label={`Interrupt ${name}`} onClick={() => interrupt(key)} />
      )}
      <IconButton
        small
        look="primary"
        icon={ArrowUp}
        label={`Send to ${name}`}
        keys="Enter"
        disabled={isBlank(draftOf(key))}
        onClick={send}
      />
    </PromptBox>
  );
}

function Absent({ team, member: { name, sessionKey: key } }: { team: Team; member: Member }) {
  if (!key && team.status === "creating") {
    return (
      <Centered>
        <Loading>{`Starting ${name}…`}</Loading>
      </Centered>
    );
  }
  const restore = () => call("sessions.restore", { key: key! }).catch(reportFailure("Could not restore the session"));
  return (
    <Centered>
      <Empty icon={MessageSquare} title="Its session was deleted">
        {key ? (
          <Button small onClick={restore}>
            Restore it from the Archive
          </Button>
        ) : (
          "Resume the team to start a new one."
        )}
      </Empty>
    </Centered>
  );
}
