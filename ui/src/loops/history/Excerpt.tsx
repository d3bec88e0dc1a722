import { useEffect, useMemo } from "preact/hooks";
import { call } from "../../api/client";
import type { Session, SessionKey } from "../../api/generated";
import { Chat } from "../../chat/chats";
import { engineSessions, generation, onEvents } from "../../state/store";
import { Transcript } from "../../transcript/Transcript";
import styles from "./History.module.css";
import { pageOf, type Period } from "./period";

interface Props extends Period {
  sessionKey: SessionKey;
  /** Stands in for a child that is archived. */
  parent: Session;
}

/** What a session said in one period, to read only. It follows the session while the period has no end. */
export function Excerpt({ sessionKey, parent, after, until }: Props) {
  const chat = useMemo(() => {
    const read = (query: object) => call("chat.history", { sessionKey, ...query });
    return new Chat(sessionKey, generation.peek(), (before) => pageOf({ after, until }, read, before));
  }, [sessionKey, after, until]);

  useEffect(() => {
    void chat.load();
    if (until !== undefined) return;
    return onEvents((events) =>
      chat.hear(events.filter(({ data }) => "sessionKey" in data && data.sessionKey === sessionKey)),
    );
  }, [chat]);

  const live = until === undefined ? engineSessions.value.get(sessionKey) : undefined;
  return (
    <div class={styles.transcript}>
      <Transcript
        key={`${sessionKey} ${after} ${until}`}
        session={live ?? { ...parent, status: "idle", activity: undefined }}
        chat={chat}
      />
    </div>
  );
}
