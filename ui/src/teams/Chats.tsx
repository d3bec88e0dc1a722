import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useViewport } from "../runs/useViewport";
import styles from "./Chats.module.css";
import { MemberChat } from "./MemberChat";
import { leads } from "./membership";
import type { TeamProps } from "./TeamView";

const LEAST_WIDTH = 320;

/** The members' chats side by side. Only those in view hold a transcript. */
export function Chats({ wanted, ...props }: TeamProps & { wanted?: { name: string } }) {
  const members = props.team.members.toSorted((a, b) => Number(leads(b)) - Number(leads(a)));
  const scroller = useRef<HTMLDivElement>(null);
  const [view] = useViewport(scroller);
  const [focused, setFocused] = useState(members[0]?.name);

  useLayoutEffect(() => {
    const column = scroller.current!.children[members.findIndex(({ name }) => name === wanted?.name)];
    column?.scrollIntoView({ inline: "nearest", block: "nearest" });
    column?.querySelector<HTMLElement>("[data-prompt] textarea")?.focus();
  }, [wanted]);

  return (
    <div ref={scroller} class={styles.chats} style={{ gridAutoColumns: `minmax(${LEAST_WIDTH}px, 1fr)` }}>
      {members.map((member, at) => (
        <MemberChat
          key={member.name}
          {...props}
          member={member}
          inView={at * LEAST_WIDTH < view.right && (at + 1) * LEAST_WIDTH > view.left}
          focused={member.name === focused}
          onFocus={() => setFocused(member.name)}
        />
      ))}
    </div>
  );
}
