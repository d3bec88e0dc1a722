import { call } from "../api/client";
import type { Notice, NoticeAction, SessionKey } from "../api/generated";
import { copyText } from "../components/clipboard";
import { onEvents, selectedKey, sessions } from "../state/store";
import { askForTrust } from "../state/view";
import { openTab } from "../tabs/actions";
import { repairWorktree } from "../worktrees/repair";
import { reportFailure, showToast, type Action } from "./toasts";

/** The button for the next step that a notice offers. */
export function noticeAction(action: NoticeAction, sessionKey?: SessionKey): Action | undefined {
  switch (action.type) {
    case "trust":
      return { label: "Review and trust", run: () => askForTrust(action.cwd) };
    case "repair":
      return { label: "Repair", run: () => repairWorktree(action.worktreeId) };
    case "command":
      return { label: "Copy command", run: () => copyCommand(action.command) };
    case "continue":
      return sessionKey ? { label: "Continue", run: () => continueTurn(sessionKey) } : undefined;
  }
}

export function showNoticesAsToasts() {
  onEvents((events) => {
    for (const { event, data } of events) if (event === "notice.posted") showNotice(data.notice);
  });
}

function showNotice({ title, message, variant, sessionKey, action }: Notice) {
  const elsewhere = sessionKey && sessionKey !== selectedKey.value && sessions.value.has(sessionKey);
  const open = elsewhere ? { label: "Open", run: () => openTab(sessionKey) } : undefined;
  showToast({ title, variant, lines: [message], action: action ? noticeAction(action, sessionKey) : open });
}

function continueTurn(sessionKey: SessionKey) {
  return call("chat.continue", { sessionKey }).catch(reportFailure("Could not continue"));
}

async function copyCommand(command: string) {
  if (await copyText(command)) showToast({ title: "Copied", variant: "success", lines: [`\`${command}\``] });
}
