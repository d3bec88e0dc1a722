import { asApiError, call } from "../api/client";
import type { Session, SessionKey, TerminalId } from "../api/generated";
import { focusPrompt } from "../composer/PromptBox";
import { sessions } from "../state/store";
import { askForTrust } from "../state/view";
import { reportFailure } from "../toasts/toasts";
import { choiceOf, choose, isPanelShown, loadTerminals, terminalsOf } from "./terminals";

export function selectTerminal({ key }: Session, selected?: TerminalId) {
  choose(key, { shown: true, focus: true, ...(selected && { selected }) });
}

/** Until its worktree is made, a new session's folder is the user's own checkout. Nothing if its start fails. */
function folderOf(key: SessionKey): Promise<string | undefined> {
  return new Promise((found) => {
    const stop = sessions.subscribe((all) => {
      const session = all.get(key);
      if (session?.status === "starting" && !session.worktree) return;
      found(session?.spawnedCwd);
      queueMicrotask(() => stop());
    });
  });
}

export async function openTerminal(
  session: Session,
  { run = false, command }: { run?: boolean; command?: string[] } = {},
) {
  const { key } = session;
  if (choiceOf(key).opening) return;
  choose(key, { shown: true, opening: true });
  const cwd = await folderOf(key);
  if (!cwd) return choose(key, { opening: false });
  const created = await call("terminals.create", { cwd, sessionKey: key, run, command }).catch((error) => {
    if (asApiError(error).code === "untrusted") return askForTrust(cwd);
    return reportFailure(run ? "Could not run the project" : "Could not open a terminal")(error);
  });
  if (created) {
    // Its event may still be on the way, and the panel must not blink meanwhile.
    await loadTerminals();
    selectTerminal(session, created.handle);
  }
  choose(key, { opening: false });
}

export function closeTerminal(handle: TerminalId) {
  return call("terminals.close", { handle }).catch(reportFailure("Could not close the terminal"));
}

/** One copy runs at a time, since a second would find the port taken. */
export async function runProject(session: Session) {
  const earlier = terminalsOf(session.key).find(({ run }) => run);
  if (earlier && earlier.exitCode === undefined) return selectTerminal(session, earlier.handle);
  await openTerminal(session, { run: true });
  if (earlier && terminalsOf(session.key).some(({ run, handle }) => run && handle !== earlier.handle)) {
    await closeTerminal(earlier.handle);
  }
}

export function togglePanel(session: Session) {
  if (isPanelShown(session.key)) {
    choose(session.key, { shown: false });
    focusPrompt();
  } else if (terminalsOf(session.key).length > 0) selectTerminal(session);
  else void openTerminal(session);
}
