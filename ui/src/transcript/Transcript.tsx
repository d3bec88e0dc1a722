import { ArrowDown, MessageSquare } from "lucide-preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { agentName } from "../agents/agents";
import type { History, Session } from "../api/generated";
import type { Chat } from "../chat/chats";
import { Button } from "../components/Button";
import { Centered, Empty, Failed, Loading } from "../components/Placeholder";
import { StateMark } from "../components/StateMark";
import { timeOfDay } from "../format/format";
import { shortcut } from "../shortcuts/keys";
import { useShortcuts } from "../shortcuts/useShortcuts";
import { RowView } from "./RowView";
import { toRows } from "./rows";
import styles from "./Transcript.module.css";
import { useFollowing } from "./useFollowing";
import { useReveal } from "./useReveal";
import { useVirtualRows } from "./useVirtualRows";

const ACTIVITY = "activity";
const LOAD_WITHIN_PX = 800;
const PAGE_UP = shortcut("PageUp");
const PAGE_DOWN = shortcut("PageDown");

interface Props {
  session: Session;
  chat: Chat;
  /** Off for all but one, where several show. */
  keyboard?: boolean;
}

const isAtWork = ({ status, activity }: Session) => status === "working" || status === "starting" || Boolean(activity);

export function Transcript({ session, chat, keyboard = true }: Props) {
  const history = chat.history.value;
  const problem = chat.problem.value;
  if (history && (history.items.length > 0 || isAtWork(session)))
    return <Rows session={session} chat={chat} keyboard={keyboard} history={history} />;
  return (
    <Centered>
      {history ? (
        <Empty icon={MessageSquare} title="No messages yet">
          {chat.excerpt
            ? "Nothing was said in this part of the conversation."
            : `Tell ${agentName(session.agentId)} what to do.`}
        </Empty>
      ) : problem ? (
        <Failed title="Could not load the conversation" problem={problem} retry={() => chat.load()} />
      ) : (
        <Loading>Loading the conversation…</Loading>
      )}
    </Centered>
  );
}

function Rows({ session, chat, keyboard, history }: Props & { history: History }) {
  const scroller = useRef<HTMLDivElement>(null);
  const opened = chat.opened.value;
  const atWork = isAtWork(session);
  const rows = useMemo(() => toRows(history.items, opened), [history.items, opened]);
  const keys = useMemo(() => [...rows.map(({ key }) => key), ...(atWork ? [ACTIVITY] : [])], [rows, atWork]);
  const virtualizer = useVirtualRows(scroller, keys, chat);
  const handlers = useFollowing(scroller, chat.following);
  const found = useReveal(chat, history, rows, scroller, (index) =>
    virtualizer.scrollToIndex(index, { align: "center" }),
  );
  const inView = virtualizer.getVirtualItems();
  const problem = chat.problem.value;

  const wantsOlder = history.more && !problem && (virtualizer.scrollOffset ?? 0) < LOAD_WITHIN_PX;
  useEffect(() => void (wantsOlder && chat.loadOlder()), [wantsOlder, history.items[0]]);

  const turnPage = (pages: number) => scroller.current?.scrollBy(0, pages * scroller.current.clientHeight);
  useShortcuts(
    !keyboard
      ? []
      : [
          [PAGE_UP, () => turnPage(-0.85)],
          [PAGE_DOWN, () => turnPage(0.85)],
        ],
  );

  const scrolledAway = !chat.following.value && virtualizer.getDistanceFromEnd() > 40;
  return (
    <>
      {/* Rows come and go with scrolling, which a live region would read out. */}
      <div
        ref={scroller}
        class={styles.scroller}
        role="log"
        aria-live="off"
        aria-label="Conversation"
        tabIndex={0}
        {...handlers}
      >
        <div
          class={styles.column}
          style={{ height: `${virtualizer.getTotalSize()}px`, paddingTop: `${inView[0]?.start ?? 0}px` }}
        >
          {inView.map(({ key, index }) => (
            <div
              key={key}
              ref={virtualizer.measureElement}
              data-index={index}
              data-found={key === found || undefined}
              class={styles.row}
            >
              {rows[index] ? (
                <RowView
                  {...rows[index]}
                  rowKey={rows[index].key}
                  chat={chat}
                  cwd={session.spawnedCwd}
                  latest={!chat.excerpt && index === rows.length - 1}
                  steerable={!chat.excerpt && !session.archivedAt && !session.loopId}
                  waiting={session.status === "waiting"}
                />
              ) : (
                <ActivityLine session={session} />
              )}
            </div>
          ))}
        </div>
      </div>
      <div class={styles.above}>
        {wantsOlder && <Loading>Loading earlier messages…</Loading>}
        {problem && <Failed title="Could not load earlier messages" problem={problem} retry={() => chat.loadOlder()} />}
      </div>
      {scrolledAway && (
        <div class={styles.below}>
          <Button small icon={ArrowDown} onClick={() => (chat.following.value = true)}>
            Latest
          </Button>
        </div>
      )}
    </>
  );
}

function ActivityLine({ session: { activity } }: { session: Session }) {
  return (
    <p class={styles.activity} role="status">
      <StateMark state="working" />
      {activity?.text ?? "Working…"}
      {activity?.until && ` · until ${timeOfDay(activity.until)}`}
    </p>
  );
}
