import { call } from "../api/client";
import type { Event, GraphId, Notice, NoticeAction, SessionKey } from "../api/generated";
import { copyText } from "../components/clipboard";
import { resumeLoop } from "../loops/actions";
import { tabOf } from "../loops/loops";
import { noticesShownUntil } from "../preferences/preferences";
import { openRun, shownRun } from "../runs/runs";
import { onEvents, selectedKey, sessions } from "../state/store";
import { askForTrust, page } from "../state/view";
import { openTab } from "../tabs/actions";
import { repairWorktree } from "../worktrees/repair";
import { reportFailure, showToast, type Action } from "./toasts";

const MISSED_WITHIN_MS = 24 * 60 * 60 * 1000;

/** Every notice of a loop has a title that starts so. */
const isOfLoop = ({ title }: Notice) => title.startsWith("Ralph Loop");

/** The button for the next step that a notice offers. */
export function noticeAction(action: NoticeAction, sessionKey?: SessionKey): Action | undefined {
  switch (action.type) {
    case "trust":
      return { label: "Review and trust", run: () => askForTrust(action.cwd) };
    case "repair":
      return { label: "Repair", run: () => repairWorktree(action.worktreeId) };
    case "resume_loop":
      return { label: "Resume", run: () => resumeLoop(action.id) };
    case "command":
      return { label: "Copy command", run: () => copyCommand(action.command) };
    case "continue":
      return sessionKey ? { label: "Continue", run: () => continueTurn(sessionKey) } : undefined;
  }
}

/** Trouble that arose with no window open, as in the recovery at launch, is shown too. */
export async function showNoticesAsToasts() {
  const shownUntil = Math.max(noticesShownUntil.value, Date.now() - MISSED_WITHIN_MS);
  const heard = new Set<number>();
  onEvents((events) => {
    for (const { event, data } of events) {
      if (event !== "notice.posted") continue;
      heard.add(data.notice.createdAt);
      if (!isInViewAlready(data.notice, events)) showNotice(data.notice, runOf(data.notice, events));
      noticesShownUntil.value = data.notice.createdAt;
    }
  });

  const { notices } = await call("notices.list", {});
  const missed = notices.filter(({ createdAt }) => createdAt > shownUntil && !heard.has(createdAt));
  missed.filter(({ variant }) => variant === "error" || variant === "warning").forEach((notice) => showNotice(notice));
  if (missed.length > 0) noticesShownUntil.value = notices.at(-1)!.createdAt;
}

/** The engine names a notice's run in an event beside it. */
const runOf = ({ title }: Notice, events: Event[]) =>
  events.flatMap(({ event, data }) => (event === "run.attention" && data.title === title ? [data.run] : []))[0];

/** Some notices are also in their session's transcript. A loop has its header, and a run's view has a card for all but plain mail. */
function isInViewAlready(notice: Notice, events: Event[]): boolean {
  const { sessionKey, title, variant } = notice;
  if (shownRun.value) return shownRun.value === runOf(notice, events) && variant !== "info";
  const inView = !page.value && sessionKey !== undefined && tabOf(sessionKey) === selectedKey.value;
  if (isOfLoop(notice)) return inView;
  return inView && events.some(({ event, data }) => event === "item.changed" && data.item.notice?.title === title);
}

function showNotice(notice: Notice, run?: GraphId) {
  const { title, message, variant, sessionKey, action } = notice;
  const session = sessions.value.get(tabOf(sessionKey ?? ""));
  const elsewhere = session && session.key !== selectedKey.value;
  const goThere = run ? () => openRun(run) : elsewhere && (() => openTab(session.key));
  const open = goThere ? { label: "Open", run: goThere } : undefined;
  const wording =
    isOfLoop(notice) && session
      ? { lines: [session.title, message], topic: `loop ${session.key}` }
      : { lines: [message] };
  showToast({ title, variant, ...wording, action: action ? noticeAction(action, sessionKey) : open });
}

function continueTurn(sessionKey: SessionKey) {
  return call("chat.continue", { sessionKey }).catch(reportFailure("Could not continue"));
}

async function copyCommand(command: string) {
  if (await copyText(command)) showToast({ title: "Copied", variant: "success", lines: [`\`${command}\``] });
}
