import { asApiError, call } from "../api/client";
import type { ChatRewind, SessionKey, SessionsFork } from "../api/generated";
import { saveDrafts } from "../drafts/drafts";
import { dateAndTime } from "../format/format";
import { agentChoices } from "../runs/agentChoices";
import { ask, dialog } from "../state/view";
import { reportFailure, showToast } from "../toasts/toasts";

export async function rewind(request: ChatRewind) {
  const { sessionKey } = request;
  try {
    // The engine puts the message ahead of what is typed.
    await saveDrafts();
    await call("chat.rewind", request);
    const id = (await call("chat.checkpoints", { sessionKey })).rewinds.at(-1)?.id;
    showToast({
      title: "Rewound",
      variant: "info",
      topic: `rewind ${sessionKey}`,
      action: { label: "Undo", run: () => undoRewind(sessionKey, id) },
    });
  } catch (error) {
    const { code, message } = asApiError(error);
    if (code !== "confirmation_required") return reportFailure("Could not rewind")(error);
    const text = `${message} You can undo it.`;
    dialog.value = {
      type: "confirm",
      title: "Rewind these files?",
      verb: "Rewind",
      text,
      act: () => rewind({ ...request, confirm: true }),
    };
  }
}

async function undoRewind(sessionKey: SessionKey, id?: number) {
  await saveDrafts();
  await call("chat.undoRewind", { sessionKey, id }).catch(reportFailure("Could not undo the rewind"));
}

export function fork(request: SessionsFork) {
  return call("sessions.fork", { ...request, select: true }).catch(reportFailure("Could not fork the session"));
}

export function chooseTurnToRewind(sessionKey: SessionKey) {
  ask("Rewind to before", "No turn has a checkpoint yet.", async () => {
    const { turns } = await call("chat.checkpoints", { sessionKey });
    return turns
      .toReversed()
      .map(({ runId, gist }) => ({ label: gist || "Images", run: () => rewind({ sessionKey, runId }) }));
  });
}

export function chooseRewindToUndo(sessionKey: SessionKey) {
  ask("Bring back the work up to", "There is no rewind to undo.", async () => {
    const { rewinds } = await call("chat.checkpoints", { sessionKey });
    return rewinds.toReversed().map(({ id, at, gist }) => ({
      label: gist || "The start",
      detail: dateAndTime(at),
      run: () => undoRewind(sessionKey, id),
    }));
  });
}

export function chooseHeir(sessionKey: SessionKey) {
  ask("Hand a copy to", "No agent is installed.", () => agentChoices((agentId) => fork({ sessionKey, agentId })));
}
