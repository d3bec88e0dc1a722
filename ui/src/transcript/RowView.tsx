import { useComputed } from "@preact/signals";
import { Brain } from "lucide-preact";
import type { Chat } from "../chat/chats";
import { TurnMenu } from "../checkpoints/TurnMenu";
import { Markdown } from "../markdown/Markdown";
import { ApprovalRecord } from "./ApprovalRecord";
import { Fold, type Folding } from "./Fold";
import styles from "./Items.module.css";
import { LongText } from "./LongText";
import { NoticeItem } from "./NoticeItem";
import { PlanItem } from "./PlanItem";
import type { Row } from "./rows";
import { ToolGroup, ToolItem } from "./ToolItem";
import { UserMessage } from "./UserMessage";

type Props = Row & { rowKey: string; chat: Chat; cwd: string; latest: boolean; waiting: boolean; steerable: boolean };

const asMarkdown = (text: string) => <Markdown text={text} />;

/** It reads a signal, so Preact draws it again only when that or a prop changes. */
export function RowView(props: Props) {
  const { rowKey, chat, cwd, latest, waiting } = props;
  const folding: Folding = {
    open: useComputed(() => chat.opened.value.has(rowKey)).value,
    onToggle(event) {
      const row = (event.target as Element).closest("[data-index]");
      const opened = new Set(chat.opened.value);
      if (!opened.delete(rowKey)) {
        opened.add(rowKey);
        // Staying at the end would push the line that was clicked out of view.
        chat.following.value = false;
        requestAnimationFrame(() => row?.scrollIntoView({ block: "nearest" }));
      }
      chat.opened.value = opened;
    },
  };
  if (props.type === "group") return <ToolGroup items={props.items} cwd={cwd} {...folding} />;

  const { item, nested } = props;
  if (item.tool)
    return (
      <div class={nested ? styles.nested : undefined}>
        <ToolItem item={item} tool={item.tool} cwd={cwd} waiting={waiting} {...folding} />
      </div>
    );
  if (item.plan) return <PlanItem steps={item.plan} />;
  if (item.approval) return <ApprovalRecord approval={item.approval} cwd={cwd} {...folding} />;
  if (item.notice)
    return <NoticeItem item={item} notice={item.notice} sessionKey={chat.sessionKey} latest={latest} {...folding} />;
  if (item.kind === "user")
    return (
      <UserMessage item={item} {...folding}>
        {props.steerable && item.runId && <TurnMenu sessionKey={chat.sessionKey} runId={item.runId} />}
      </UserMessage>
    );
  if (item.kind === "thinking") {
    const firstLine = /\S[^\n]{0,200}/.exec(item.text ?? "")?.[0].replaceAll("**", "");
    return (
      <Fold icon={Brain} label="Thinking" subject={!folding.open && firstLine} {...folding}>
        <div class={styles.thinking}>
          <LongText item={item} show={asMarkdown} />
        </div>
      </Fold>
    );
  }
  return (
    <article class={styles.assistant} aria-label="Agent">
      <LongText item={item} show={asMarkdown} />
    </article>
  );
}
