import type { Session } from "../api/generated";
import { chatOf } from "../chat/chats";
import { liveLoopOf } from "../loops/loops";
import { dialog } from "../state/view";
import { openTab } from "../tabs/actions";

/** A transcript that no tab would show opens to be read only. */
export function openHit(session: Session, itemId: number, query: string) {
  chatOf(session.key).reveal({ itemId, query });
  if (session.archivedAt || session.loopId || liveLoopOf(session.key)?.workerKey)
    dialog.value = { type: "transcript", session };
  else openTab(session.key);
}
