import { Undo2 } from "lucide-preact";
import { useMemo } from "preact/hooks";
import type { ChangedFile, Comment } from "../../api/generated";
import { Button } from "../../components/Button";
import { useLoad } from "../../components/useLoad";
import type { Token } from "../../markdown/highlight";
import { beginComment, LineComments } from "../Comments";
import type { Block, Line } from "./blocks";
import styles from "./Diff.module.css";
import type { Subject } from "./DiffList";
import { toPieces } from "./pieces";
import { revert } from "./revert";

const LONGEST_SHOWN = 2000;
const SIGNS = { added: "+", removed: "−", kept: "", gap: "" };

interface Props extends Subject {
  file: ChangedFile;
  block: Block;
  comments: readonly Comment[];
  revertible: boolean;
}

/** Each side is read as a text of its own, so that a comment or a string can span lines. */
function useTokens(path: string, { rows }: Block) {
  const highlighter = useLoad(() => import("../../markdown/highlight"), []).value;
  return useMemo(() => {
    const lines = [...new Set(rows.flat())].filter(
      (line) => line !== undefined && line.text.length <= LONGEST_SHOWN,
    ) as Line[];
    const tokens = new Map<Line, Token[]>();
    for (const skipped of ["added", "removed"]) {
      const side = lines.filter(({ change }) => change !== skipped);
      const language = path.split(/[./]/).at(-1)!.toLowerCase();
      highlighter
        ?.tokenise(side.map(({ text }) => text).join("\n"), language)
        ?.forEach((own, at) => tokens.set(side[at]!, own));
    }
    return new Map(lines.map((line) => [line, toPieces(line, tokens.get(line))]));
  }, [highlighter, rows]);
}

export function Lines({ file, block, comments, revertible, ...subject }: Props) {
  const pieces = useTokens(file.path, block);
  const { sessionKey } = subject;
  const placeOf = ({ number, change, text }: Line) => ({
    sessionKey,
    path: file.path,
    line: number!,
    removed: change === "removed",
    quote: text,
  });

  function cell(line: Line | undefined, column: number, columns: number) {
    if (!line) return <div class={styles.line} data-change="none" />;
    const number = columns > 1 && column === 0 ? (line.oldNumber ?? line.number) : line.number;
    const label = `Comment on ${line.change === "removed" ? "removed " : ""}line ${number}`;
    return (
      <div class={styles.line} data-change={line.change}>
        <button
          tabIndex={-1}
          data-stop={column === columns - 1 || line.change === "removed" || undefined}
          aria-label={label}
          title={label}
          onClick={() => beginComment(placeOf(line))}
        >
          {number}
        </button>
        <code data-sign={SIGNS[line.change]}>
          {pieces.get(line)?.map(({ text, syntax, changed }) =>
            syntax || changed ? (
              <span data-syntax={syntax} data-word={changed || undefined}>
                {text}
              </span>
            ) : (
              text
            ),
          ) ?? `${line.text.slice(0, LONGEST_SHOWN)}…`}
        </code>
      </div>
    );
  }

  const first = block.rows[0]?.findLast(Boolean);
  return (
    <>
      {block.hunk !== undefined && revertible && file.change === "modified" && (
        <div class={styles.hunk}>
          <span class="grow">Line {first?.number}</span>
          <Button
            small
            look="quiet"
            icon={Undo2}
            data-stop
            tabIndex={-1}
            onClick={() => revert(subject, file, block.hunk)}
          >
            Revert hunk
          </Button>
        </div>
      )}
      {block.rows.map((row) => (
        <>
          <div class={styles.row}>{row.map((line, column) => cell(line, column, row.length))}</div>
          {[...new Set(row)].map((line) => line && <LineComments place={placeOf(line)} comments={comments} />)}
        </>
      ))}
    </>
  );
}
