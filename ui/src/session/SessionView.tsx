import { useEffect } from "preact/hooks";
import { call } from "../api/client";
import type { Session } from "../api/generated";
import { chatOf } from "../chat/chats";
import { ProblemCallout } from "../components/Callout";
import { lazy } from "../components/lazy";
import { Composer } from "../composer/Composer";
import { approvals } from "../state/store";
import { reportFailure } from "../toasts/toasts";
import { SessionHeader } from "./SessionHeader";
import styles from "./SessionView.module.css";

const Transcript = lazy(() => import("../transcript/Transcript").then((module) => module.Transcript));
const ApprovalCard = lazy(() => import("../approvals/ApprovalCard").then((module) => module.ApprovalCard));
const Queue = lazy(() => import("../composer/Queue").then((module) => module.Queue));

export function SessionView({ session }: { session: Session }) {
  const chat = chatOf(session.key);
  const [approval, ...later] = approvals.value.filter(({ sessionKey }) => sessionKey === session.key);
  useMarkRead(session);
  return (
    <section class={styles.session} role="tabpanel" aria-label={session.title}>
      <SessionHeader session={session} />
      <div class={styles.transcript}>
        <Transcript key={chat.generation} session={session} chat={chat} />
      </div>
      <div class={styles.dock}>
        {session.problem && <ProblemCallout problem={session.problem} />}
        {approval && <ApprovalCard key={approval.id} approval={approval} session={session} waiting={later.length} />}
        {chat.queue.value.length > 0 && <Queue session={session} chat={chat} />}
        <Composer session={session} chat={chat} />
      </div>
    </section>
  );
}

/** A turn that ends while the user is in another program stays unread until they come back. */
function useMarkRead({ key, unread }: Session) {
  useEffect(() => {
    if (!unread) return;
    const markRead = () =>
      void call("sessions.markRead", { key }).catch(reportFailure("Could not mark the session as read"));
    if (document.hasFocus()) return markRead();
    addEventListener("focus", markRead);
    return () => removeEventListener("focus", markRead);
  }, [key, unread]);
}
