import type { SessionsCreate } from "../api/generated";
import { closeWindow } from "../api/shell";
import { KEYS } from "../shortcuts/keys";
import { useShortcuts } from "../shortcuts/useShortcuts";
import { retrying, retryingId } from "./failedStarts";
import { FailedStartCallout } from "./NewSession";
import styles from "./NewSession.module.css";
import { startSession } from "./start";
import { Starter } from "./Starter";

const HOME = "quick";

/** The tray's prompt window, which starts a session in the background. */
export function QuickPrompt() {
  const failed = retrying.value;
  const draftId = failed?.id ?? HOME;
  useShortcuts([
    [KEYS.escape, closeWindow],
    [KEYS.closeTab, closeWindow],
  ]);

  async function start(request: SessionsCreate) {
    const outcome = await startSession({ ...request, select: false }, draftId, HOME);
    if (outcome.started) await closeWindow();
    else retryingId.value = outcome.failedDraftId;
  }

  return (
    <main class={styles.quick}>
      {failed && <FailedStartCallout draft={failed} home={HOME} />}
      <Starter draftId={draftId} rows={2} startLabel={failed ? "Try again" : "Start"} onStart={start} />
    </main>
  );
}
