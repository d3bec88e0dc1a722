import { asApiError, call } from "../api/client";
import type { LoopId, SessionKey } from "../api/generated";
import { askForTrust, dialog } from "../state/view";
import { reportFailure, showToast } from "../toasts/toasts";

export const pauseLoop = (id: LoopId) => call("loops.pause", { id }).catch(reportFailure("Could not pause the loop"));
export const resumeLoop = (id: LoopId) =>
  call("loops.resume", { id }).catch(reportFailure("Could not resume the loop"));
export const cancelLoop = (id: LoopId) =>
  call("loops.cancel", { id }).catch(reportFailure("Could not cancel the loop"));

export const showLoopHistory = (sessionKey: SessionKey) => void (dialog.value = { type: "loops", sessionKey });

export function reportRefusedLoop(error: unknown, project: string) {
  const title = "Could not start the loop";
  const { code, message } = asApiError(error);
  if (code !== "untrusted") return reportFailure(title)(error);
  const action = { label: "Review and trust", run: () => askForTrust(project) };
  showToast({ title, variant: "warning", lines: [message], action });
}
