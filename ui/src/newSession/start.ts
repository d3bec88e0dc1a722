import { asApiError, call, orderedCallsSettled } from "../api/client";
import type { SessionKey, SessionsCreate } from "../api/generated";
import { draftOf, editDraft, isBlank, putBack, takeDraft } from "../drafts/drafts";
import { reportRefusedLoop } from "../loops/actions";
import { clearForm, formOf, NEW_SESSION_BOX } from "../loops/form";
import { onEvents } from "../state/store";
import { openTab, userMoves } from "../tabs/actions";
import { reportFailure } from "../toasts/toasts";

export type Outcome = { started: true } | { started: false; failedDraftId?: string };

export function newSessionKey(): SessionKey {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (random) => (random % 16).toString(16)).join("");
}

/**
 * Someone who has gone on to another tab is left there, and the sidebar marks the failure.
 * It waits for the event, since a call's answer may overtake the events that move the selection.
 */
export function returnToBoxIfClosed(key: SessionKey): () => void {
  const movesBefore = userMoves();
  const stop = onEvents((events) => {
    if (!events.some(({ event, data }) => event === "session.closed" && data.sessionKey === key)) return;
    stop();
    if (userMoves() === movesBefore) openTab();
  });
  return stop;
}

const createSession = (request: SessionsCreate): Promise<unknown> => call("sessions.create", request);

/** Starts a session with a draft as its first message. If that fails, the prompt is in `failedDraftId`, or else in `home`. */
export async function startSession(
  request: SessionsCreate,
  draftId: string,
  home: string,
  create = createSession,
  failure = "Could not start the session",
): Promise<Outcome> {
  const content = takeDraft(draftId);
  const loopForm = formOf(NEW_SESSION_BOX);
  const message = isBlank(content) ? {} : { message: content.text, images: content.images };
  try {
    // A save that landed after the start would bring the draft back.
    await orderedCallsSettled();
    await create({ ...request, ...message, draftId });
    clearForm(NEW_SESSION_BOX, loopForm);
    return { started: true };
  } catch (error) {
    const failedDraftId = asApiError(error).data?.draftId;
    if (typeof failedDraftId === "string") {
      if (failedDraftId === draftId && isBlank(draftOf(draftId))) editDraft(draftId, content);
      return { started: false, failedDraftId };
    }
    putBack(home, content);
    if (request.loop) reportRefusedLoop(error, request.cwd);
    else reportFailure(failure)(error);
    return { started: false };
  }
}
