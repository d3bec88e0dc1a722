import { Braces, Info } from "lucide-preact";
import type { Item, ItemNotice, SessionKey } from "../api/generated";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { CodeSpans } from "../components/CodeSpans";
import { useProjectDetails } from "../projects/useProjectDetails";
import { noticeAction } from "../toasts/notices";
import { Fold, type Folding } from "./Fold";
import styles from "./Items.module.css";
import { asOutput, LongText } from "./LongText";

interface Props extends Folding {
  item: Item;
  notice: ItemNotice;
  sessionKey: SessionKey;
  latest: boolean;
}

export function NoticeItem({ item, notice, sessionKey, latest, ...folding }: Props) {
  const { title, variant, raw } = notice;
  const text = item.text ?? "";
  const project = useProjectDetails(notice.action?.type === "trust" ? notice.action.cwd : undefined).value;
  const isOutput = text.length > 600 || text.split("\n", 6).length > 5;
  if (project?.trusted)
    return <Fold icon={Info} label={title} subject="The project is trusted now" bare {...folding} />;
  if (raw || (variant === "info" && !notice.action && (isOutput || !text))) {
    return (
      <Fold icon={raw ? Braces : Info} subject={title} bare={!text} {...folding}>
        <LongText item={item} show={asOutput} />
      </Fold>
    );
  }

  // Once the conversation has moved on, there is nothing to continue or repair.
  const outdated = !latest && (notice.action?.type === "continue" || notice.action?.type === "repair");
  const offered = outdated ? undefined : notice.action;
  const action = offered && noticeAction(offered, sessionKey);
  return (
    <div class={styles.notice}>
      <Callout
        variant={variant}
        title={title}
        actions={
          action && (
            <Button small onClick={action.run}>
              {action.label}
            </Button>
          )
        }
      >
        {isOutput ? (
          <LongText item={item} show={asOutput} />
        ) : (
          text && (
            <p>
              <CodeSpans text={text} />
            </p>
          )
        )}
        {offered?.type === "command" && !text.includes(offered.command) && <code>{offered.command}</code>}
      </Callout>
    </div>
  );
}
