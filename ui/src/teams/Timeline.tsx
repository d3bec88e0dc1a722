import { ChevronDown, ChevronsDown, ChevronUp, ListFilter, Mail as MailIcon } from "lucide-preact";
import { useSignal } from "@preact/signals";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button } from "../components/Button";
import { Menu } from "../components/Menu";
import { Empty, Failed, Loading } from "../components/Placeholder";
import { nameOf } from "../runs/handles";
import { Compose, Letter } from "../runs/MailView";
import mailStyles from "../runs/MailView.module.css";
import { sessions } from "../state/store";
import { useFollowing } from "../transcript/useFollowing";
import { MemberName } from "./MemberName";
import { memberAt } from "./membership";
import { involves, pageOf, toMessages, type Copies } from "./messages";
import { takesMail } from "./standing";
import type { TeamProps } from "./TeamView";
import styles from "./Timeline.module.css";
import { useHistory } from "./useHistory";

const PAGE = 50;
const EVERYONE = "*";

export function Timeline({ team, run, details }: TeamProps) {
  const [only, setOnly] = useState(EVERYONE);
  const [lastId, setLastId] = useState<string>();
  const list = useRef<HTMLDivElement>(null);
  const following = useSignal(true);
  const scrolling = useFollowing(list, following);
  const { history, problem, load, older } = useHistory(run.id);
  const all = useMemo(() => toMessages(history?.mail.values() ?? []), [history]);
  const messages = only === EVERYONE ? all : all.filter((copies) => involves(copies, only));
  const { shown, earlier, later, isLatest } = pageOf(messages, PAGE, lastId);

  // It reads back until the page is full and has one before it, which a filter can make a long way.
  const wantsOlder = history?.more && !earlier && !older.problem;
  useEffect(() => void (wantsOlder && older.run()), [wantsOlder, older.running]);

  const name = (handle: string) => (handle === EVERYONE ? "everyone" : nameOf(handle, run.id, details));
  const keys = team.members.flatMap(({ sessionKey }) => sessionKey ?? []);
  const filters = [EVERYONE, ...keys].map((handle) => ({
    label: handle === EVERYONE ? "All messages" : `From or to ${name(handle)}`,
    checked: handle === only,
    run: () => (setOnly(handle), turnTo(undefined)),
  }));

  function turnTo(id: string | undefined) {
    setLastId(id);
    following.value = true;
  }

  function party(handle: string) {
    const member = memberAt(team, handle);
    return member ? <MemberName member={member} /> : name(handle);
  }

  function message(copies: Copies) {
    const letter = copies.find(({ state }) => state === "pending") ?? copies[0];
    const to = copies.length > 1 ? name(EVERYONE) : party(letter.to);
    return <Letter key={copies[0].id} letter={letter} from={party(letter.from)} to={to} />;
  }

  return (
    <>
      <div class={styles.tools}>
        <Menu
          label="Filter"
          icon={ListFilter}
          value={filters.find(({ checked }) => checked)?.label ?? ""}
          items={filters}
        />
        <span class="grow" />
        <Button small look="quiet" icon={ChevronUp} disabled={!earlier} onClick={() => turnTo(earlier)}>
          Earlier
        </Button>
        <Button small look="quiet" icon={ChevronDown} disabled={isLatest} onClick={() => turnTo(later)}>
          Later
        </Button>
        <Button small look="quiet" icon={ChevronsDown} disabled={isLatest} onClick={() => turnTo(undefined)}>
          Latest
        </Button>
      </div>
      <div
        ref={list}
        class={mailStyles.list}
        role="log"
        aria-live="off"
        aria-label="Timeline"
        tabIndex={0}
        {...scrolling}
        onScroll={() => {
          scrolling.onScroll();
          // What is being read must not slide off the page as mail arrives.
          if (!following.peek()) setLastId(lastId ?? shown.at(-1)?.[0].id);
          else if (isLatest) setLastId(undefined);
        }}
      >
        {problem && <Failed title="Could not load the messages" problem={problem} retry={load} />}
        {older.problem && <Failed title="Could not load earlier messages" problem={older.problem} retry={older.run} />}
        {((!history && !problem) || wantsOlder) && <Loading>Loading the messages…</Loading>}
        {history?.more === false && messages.length === 0 && (
          <Empty icon={MailIcon} title="No messages">
            What the members tell each other, and you, is listed here.
          </Empty>
        )}
        {shown.map(message)}
      </div>
      {takesMail(team) && (
        <Compose
          draftId={`mail:${run.id}`}
          recipients={[EVERYONE, ...keys.filter((key) => sessions.value.has(key))]}
          first={team.leadSessionId}
          teamRunId={team.teamRunId}
          name={name}
          onSend={() => turnTo(undefined)}
        />
      )}
    </>
  );
}
