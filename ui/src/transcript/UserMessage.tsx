import type { Item } from "../api/generated";
import { Button } from "../components/Button";
import { Images } from "../images/Images";
import type { Folding } from "./Fold";
import styles from "./Items.module.css";
import { LongText } from "./LongText";

/** Up to 14 lines, and 1,500 characters. */
const startOf = (text: string) => text.slice(0, 1500).split("\n", 14).join("\n");

const asTyped = (text: string) => text && <p>{text}</p>;

export function UserMessage({ item, open, onToggle }: Folding & { item: Item }) {
  const text = item.text ?? "";
  const long = startOf(text).length < text.trimEnd().length;
  return (
    <article class={styles.user} aria-label="You">
      {item.images?.length ? <Images ids={item.images} /> : null}
      {long && !open ? asTyped(`${startOf(text)}…`) : <LongText item={item} show={asTyped} />}
      {long && (
        <Button small aria-expanded={open} onClick={onToggle}>
          {open ? "Show less" : "Show more"}
        </Button>
      )}
    </article>
  );
}
