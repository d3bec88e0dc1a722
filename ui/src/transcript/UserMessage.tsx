import { Repeat } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Item } from "../api/generated";
import { Button } from "../components/Button";
import { Images } from "../images/Images";
import { readLoopMessage } from "../loops/message";
import { afterBriefing } from "../teams/briefing";
import { Fold, type Folding } from "./Fold";
import styles from "./Items.module.css";
import { asOutput, LongText } from "./LongText";

/** Up to 14 lines, and 1,500 characters. */
const startOf = (text: string) => text.slice(0, 1500).split("\n", 14).join("\n");

const asTyped = (text: string) => text && <p>{text}</p>;

export function UserMessage({
  item,
  open,
  onToggle,
  children,
}: Folding & { item: Item; children?: ComponentChildren }) {
  const text = item.text ?? "";
  const fromLoop = readLoopMessage(text);
  if (fromLoop && !fromLoop.prompt) {
    return (
      <Fold icon={Repeat} label={`Iteration ${fromLoop.count}`} subject={fromLoop.gist} open={open} onToggle={onToggle}>
        <LongText item={item} show={asOutput} />
      </Fold>
    );
  }
  const fromTeam = afterBriefing(text);
  const typed = fromLoop?.prompt ?? fromTeam ?? text.trimEnd();
  const start = startOf(typed);
  const cut = start.length < typed.length;
  const long = cut || fromLoop || fromTeam;
  return (
    <article class={styles.user} aria-label="You">
      {item.images?.length ? <Images ids={item.images} /> : null}
      {long && !open ? asTyped(cut ? `${start}…` : start) : <LongText item={item} show={asTyped} />}
      {long && (
        <Button small aria-expanded={open} onClick={onToggle}>
          {open ? "Show less" : cut ? "Show more" : `Show the ${fromLoop ? "loop" : "team"}’s instructions`}
        </Button>
      )}
      {children && <div class={styles.turnActions}>{children}</div>}
    </article>
  );
}
