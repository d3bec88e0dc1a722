import { Check, Copy } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { IconButton } from "../components/Button";
import { copyText } from "../components/clipboard";
import { useLoad } from "../components/useLoad";
import styles from "./CodeBlock.module.css";

const LONGEST_HIGHLIGHTED = 20_000;

/** A block that is still streaming stays plain, so that it is not highlighted again for every chunk. */
export function CodeBlock({ code, language, finished }: { code: string; language?: string; finished: boolean }) {
  const [copied, setCopied] = useState(false);
  const wanted = finished && Boolean(language) && code.length <= LONGEST_HIGHLIGHTED;
  const highlighter = useLoad(() => (wanted ? import("./highlight") : undefined), [wanted]).value;
  const shown = useMemo(() => highlighter?.highlight(code, language!) ?? code, [highlighter, code, language]);
  return (
    <div class={styles.block} onPointerLeave={() => setCopied(false)}>
      <pre>{shown}</pre>
      <IconButton
        small
        look="plain"
        icon={copied ? Check : Copy}
        label={copied ? "Copied" : "Copy code"}
        onClick={async () => setCopied(Boolean(await copyText(code)))}
      />
    </div>
  );
}
