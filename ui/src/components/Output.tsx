import { useLayoutEffect, useRef } from "preact/hooks";
import styles from "./Output.module.css";

// oxlint-disable-next-line no-control-regex
const TERMINAL_CODES = /\u001b\[[0-9;?]*[A-Za-z]/g;

interface Props {
  text: string;
  label: string;
  /** Scroll to the end. */
  tail?: boolean;
  /** Leave terminal codes in, where the user is asked to allow this very text. */
  verbatim?: boolean;
}

/** A program's text, in a box that scrolls. */
export function Output({ text, label, tail, verbatim }: Props) {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => void (tail && box.current?.scrollTo(0, box.current.scrollHeight)), [text, tail]);
  return (
    <pre ref={box} class={styles.output} role="group" aria-label={label} tabIndex={0}>
      {verbatim ? text : text.replace(TERMINAL_CODES, "")}
    </pre>
  );
}
