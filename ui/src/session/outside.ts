// Taking a session's work to the user's other tools.
import { call } from "../api/client";
import type { Opener, Session, SessionKey } from "../api/generated";
import { saveText } from "../api/shell";
import { openTerminal } from "../terminal/actions";
import { reportFailure, showToast } from "../toasts/toasts";

export function openWith(opener: Opener, sessionKey: SessionKey, path?: string) {
  return call("files.open", { sessionKey, path, with: opener }).catch(reportFailure("Could not open it"));
}

export function exportChat({ key, title }: Session) {
  return call("chat.export", { sessionKey: key })
    .then(({ markdown }) => saveText(`${title}.md`, markdown))
    .then(
      (path) => path && showToast({ title: "Exported", variant: "success", lines: [`\`${path}\``] }),
      reportFailure("Could not export the chat"),
    );
}

export function continueInOwnCli(session: Session) {
  return call("sessions.handOver", { key: session.key }).then(
    ({ command }) => openTerminal(session, { command }),
    reportFailure("Could not hand the conversation over"),
  );
}
