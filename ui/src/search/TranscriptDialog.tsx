import type { Session } from "../api/generated";
import { chatOf } from "../chat/chats";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { restoreSession } from "../session/actions";
import { Transcript } from "../transcript/Transcript";

export function TranscriptDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const chat = chatOf(session.key);
  const restore = session.archivedAt && (
    <Button small onClick={() => (onClose(), restoreSession(session.key))}>
      Restore
    </Button>
  );
  return (
    <Dialog wide title={session.title} actions={restore} onClose={onClose}>
      <Transcript key={chat.id} session={session} chat={chat} />
    </Dialog>
  );
}
