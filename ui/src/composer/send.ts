import { callInOrder } from "../api/client";
import type { Session, SessionKey } from "../api/generated";
import { draftOf, isBlank, putBack, takeDraft } from "../drafts/drafts";
import { reportRefusedLoop } from "../loops/actions";
import { clearForm, formOf, toOptions } from "../loops/form";
import { reportFailure } from "../toasts/toasts";

export async function sendDraft(draftId: string, sessionKey: SessionKey, { steer }: { steer: boolean }) {
  const content = takeDraft(draftId);
  try {
    await callInOrder("chat.send", { sessionKey, message: content.text, images: content.images, steer, draftId });
  } catch (error) {
    putBack(draftId, content);
    reportFailure("Could not send the message")(error);
  }
}

/** It does nothing while an option is wrong, which the box says. */
export async function loopDraft({ key, projectRoot }: Session) {
  const form = formOf(key);
  const options = toOptions(form);
  if (typeof options === "string" || isBlank(draftOf(key))) return;
  const content = takeDraft(key);
  try {
    const task = { prompt: content.text, images: content.images, draftId: key };
    await callInOrder("loops.start", { sessionKey: key, ...task, ...options });
    clearForm(key, form);
  } catch (error) {
    putBack(key, content);
    reportRefusedLoop(error, projectRoot);
  }
}
