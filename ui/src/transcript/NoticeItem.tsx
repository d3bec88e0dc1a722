import { Braces, Info } from "lucide-preact";
import type { Item, ItemNotice, NoticeAction, SessionKey } from "../api/generated";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { CodeSpans } from "../components/CodeSpans";
import { useProjectDetails } from "../projects/useProjectDetails";
import { liveLoops } from "../state/store";
import { noticeAction } from "../toasts/notices";
import { repairedAt } from "../worktrees/repair";
import { Fold, type Folding } from "./Fold";
import styles from "./Items.module.css";
import { asOutput, LongText } from "./LongText";

interface Props extends Folding {
  item: Item;
  notice: ItemNotice;
  sessionKey: SessionKey;
  latest: boolean;
}

/** What is left to do about a notice, given what has happened since. */
function nextStep(action: NoticeAction | undefined, { createdAt }: Item, latest: boolean): NoticeAction | undefined {
  if (action?.type === "resume_loop") return latest && liveLoops.value.get(action.id)?.needsUser ? action : undefined;
  if (action?.type !== "continue" && action?.type !== "repair") return action;
  if (!latest) return undefined;
  const repaired = action.type === "repair" && (repairedAt.value.get(action.worktreeId) ?? 0) > createdAt;
  return repaired ? { type: "continue" } : action;
}

export function NoticeItem({ item, notice, sessionKey, latest, ...folding }: Props) {
  const { title, variant, raw } = notice;
  const text = item.text ?? "";
  const project = useProjectDetails(notice.action?.type === "trust" ? notice.action.cwd : undefined).value;
  const isOutput = text.length > 600 || text.split("\n", 6).length > 5;
  if (project?.trusted) return <Fold icon={Info} subject={`${title}. The project is trusted now.`} bare {...folding} />;
  if (raw || (variant === "info" && !notice.action && (isOutput || !text))) {
    return (
      <Fold icon={raw ? Braces : Info} subject={title} bare={!text} {...folding}>
        <LongText item={item} show={asOutput} />
      </Fold>
    );
  }

  const offered = nextStep(notice.action, item, latest);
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
