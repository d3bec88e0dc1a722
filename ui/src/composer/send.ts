import { callInOrder } from "../api/client";
import type { SessionKey } from "../api/generated";
import { putBack, takeDraft } from "../drafts/drafts";
import { reportFailure } from "../toasts/toasts";

export async function sendDraft(sessionKey: SessionKey, { steer }: { steer: boolean }) {
  const content = takeDraft(sessionKey);
  try {
    await callInOrder("chat.send", {
      sessionKey,
      message: content.text,
      images: content.images,
      steer,
      draftId: sessionKey,
    });
  } catch (error) {
    putBack(sessionKey, content);
    reportFailure("Could not send the message")(error);
  }
}
