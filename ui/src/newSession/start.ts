import { asApiError, call, orderedCallsSettled } from "../api/client";
import type { SessionsCreate } from "../api/generated";
import { draftOf, editDraft, isBlank, putBack, takeDraft } from "../drafts/drafts";
import { reportFailure } from "../toasts/toasts";

export type Outcome = { started: true } | { started: false; failedDraftId?: string };

/** Starts a session with a draft as its first message. If that fails, the prompt is in `failedDraftId`, or else in `home`. */
export async function startSession(request: SessionsCreate, draftId: string, home: string): Promise<Outcome> {
  const content = takeDraft(draftId);
  const message = isBlank(content) ? {} : { message: content.text, images: content.images };
  try {
    // A save that landed after the start would bring the draft back.
    await orderedCallsSettled();
    await call("sessions.create", { ...request, ...message, draftId });
    return { started: true };
  } catch (error) {
    const failedDraftId = asApiError(error).data?.draftId;
    if (typeof failedDraftId === "string") {
      if (failedDraftId === draftId && isBlank(draftOf(draftId))) editDraft(draftId, content);
      return { started: false, failedDraftId };
    }
    putBack(home, content);
    reportFailure("Could not start the session")(error);
    return { started: false };
  }
}
