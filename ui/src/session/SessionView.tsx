import { Search } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Problem, Session } from "../api/generated";
import { chatOf, type Chat } from "../chat/chats";
import { ProblemCallout } from "../components/Callout";
import { lazy } from "../components/lazy";
import { Composer } from "../composer/Composer";
import { focusPrompt } from "../composer/PromptBox";
import { liveLoopOf, loopsOf, workerOf } from "../loops/loops";
import { useCommands } from "../shortcuts/commands";
import { KEYS } from "../shortcuts/keys";
import { approvals, engineSessions } from "../state/store";
import { painted } from "../state/view";
import { TerminalPanel } from "../terminal/SessionTerminals";
import { reportFailure } from "../toasts/toasts";
import { SessionHeader } from "./SessionHeader";
import styles from "./SessionView.module.css";

export const loadTranscript = () => import("../transcript/Transcript").then((module) => module.Transcript);

const Transcript = lazy(loadTranscript);
const ApprovalCard = lazy(() => import("../approvals/ApprovalCard").then((module) => module.ApprovalCard));
const Queue = lazy(() => import("../composer/Queue").then((module) => module.Queue));
const FindBar = lazy(() => import("../search/FindBar").then((module) => module.FindBar));
const LoopBar = lazy(() => import("../loops/LoopBar").then((module) => module.LoopBar));

export function SessionView({ session, beside }: { session: Session; beside: boolean }) {
  const loop = liveLoopOf(session.key) ?? loopsOf(session.key).at(-1);
  const worker = workerOf(session);
  const activity = worker.activity ?? (loop?.status === "verifying" ? { text: "Verifying the work…" } : undefined);
  const chat = chatOf(worker.key);
  const [approval, ...later] = approvals.value.filter(
    ({ sessionKey }) => sessionKey === session.key || sessionKey === worker.key,
  );
  const [finding, setFinding] = useState(0);
  useCommands([{ label: "Find in this chat", icon: Search, keys: KEYS.find, run: () => setFinding(finding + 1) }]);
  useMarkRead(session.key);
  useMarkRead(worker.loopId && worker.key);
  return (
    <section class={styles.session} role="tabpanel" aria-label={session.title}>
      <SessionHeader session={session} beside={beside} />
      {finding > 0 && <FindBar chat={chat} asked={finding} onClose={() => (setFinding(0), focusPrompt())} />}
      {loop && painted.value && <LoopBar loop={loop} />}
      <div class={styles.transcript}>
        {painted.value && <Transcript key={chat.id} session={{ ...worker, activity }} chat={chat} />}
      </div>
      <div class={styles.dock}>
        <SessionProblem problem={worker.problem} chat={chat} />
        {approval && <ApprovalCard key={approval.id} approval={approval} session={session} waiting={later.length} />}
        {chat.queue.value.length > 0 && <Queue session={worker} chat={chat} draftId={session.key} />}
        <Composer session={session} chat={chat} />
      </div>
      <TerminalPanel session={session} />
    </section>
  );
}

/** The transcript usually ends with the same news, and with its button. */
function SessionProblem({ problem, chat }: { problem?: Problem; chat: Chat }) {
  const items = problem && chat.history.value?.items;
  if (!items || items.some(({ notice, text }) => notice && text?.startsWith(problem.message))) return null;
  return <ProblemCallout problem={problem} />;
}

/** A turn that ends while the user is in another program stays unread until they come back. */
export function useMarkRead(key = "") {
  const unread = engineSessions.value.get(key)?.unread;
  useEffect(() => {
    if (!unread) return;
    const markRead = () =>
      void call("sessions.markRead", { key }).catch(reportFailure("Could not mark the session as read"));
    if (document.hasFocus()) return markRead();
    addEventListener("focus", markRead);
    return () => removeEventListener("focus", markRead);
  }, [key, unread]);
}
