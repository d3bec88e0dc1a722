import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ChangedFile, Comment, SessionKey } from "../../api/generated";
import { Failed } from "../../components/Placeholder";
import { toggled } from "../../components/toggled";
import { useVirtualList } from "../../components/useVirtualList";
import type { Span } from "../panel";
import { stepFocus } from "../stepFocus";
import type { Block } from "./blocks";
import styles from "./Diff.module.css";
import { FileHeader, FileNote } from "./FileHeader";
import { Lines } from "./Lines";
import { usePatches } from "./usePatches";

const LINE_HEIGHT = 20;
const HEADER_HEIGHT = 37;
const CONTEXT_LINES = 7;

/** What a diff is of. */
export interface Subject {
  sessionKey: SessionKey;
  span: Span;
}

interface Props extends Subject {
  files: readonly ChangedFile[];
  comments: readonly Comment[];
  split: boolean;
  /** The file to scroll to. */
  wanted?: { path: string };
}

interface Part {
  key: string;
  file: ChangedFile;
  kind: "header" | "note" | "pending" | "lines";
  block?: Block;
}

function heightOf({ kind, file, block }: Part) {
  if (kind === "pending") return LINE_HEIGHT * Math.min(200, file.added + file.removed + CONTEXT_LINES);
  return block ? LINE_HEIGHT * (block.rows.length + Number(block.hunk !== undefined)) : HEADER_HEIGHT;
}

export function DiffList({ files, comments, split, wanted, ...subject }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const patches = usePatches(subject.sessionKey);
  // A viewed file is folded, unless the user has turned it.
  const [turned, setTurned] = useState<ReadonlySet<string>>(new Set());
  const [whole, setWhole] = useState<ReadonlySet<string>>(new Set());
  const foldOf = ({ path, viewed }: ChangedFile) => `${viewed} ${path}`;
  const isOpen = (file: ChangedFile) => file.viewed === turned.has(foldOf(file));

  const parts = useMemo(
    () =>
      files.flatMap((file): Part[] => {
        const part = (kind: Part["kind"], at = 0, block?: Block) => ({
          key: `${kind} ${at} ${file.path}`,
          file,
          kind,
          block,
        });
        if (!isOpen(file)) return [part("header")];
        if (file.added + file.removed === 0) return [part("header"), part("note")];
        const blocks = patches.blocksOf(file, whole.has(file.path), split && file.change === "modified");
        return [part("header"), ...(blocks?.map((block, at) => part("lines", at, block)) ?? [part("pending")])];
      }),
    [files, turned, whole, split, patches.version],
  );
  const list = useVirtualList(scroller, {
    count: parts.length,
    getItemKey: useCallback((index: number) => parts[index]!.key, [parts]),
    estimateSize: (index) => heightOf(parts[index]!),
    overscan: 1,
  });
  const inView = list.getVirtualItems();

  // Before the paint, so that the engine works meanwhile.
  useLayoutEffect(() => {
    const pending = inView.map(({ index }) => parts[index]!).filter(({ kind }) => kind === "pending");
    for (const [all, some] of Map.groupBy(pending, ({ file }) => whole.has(file.path)))
      void patches.fetch(
        some.map(({ file }) => file),
        all,
      );
  });
  useEffect(() => {
    const index = parts.findIndex(({ file }) => file.path === wanted?.path);
    if (index >= 0) list.scrollToIndex(index, { align: "start" });
  }, [wanted]);

  function draw({ kind, file, block }: Part) {
    const all = whole.has(file.path);
    if (block) return <Lines {...subject} file={file} block={block} comments={comments} revertible={!all} />;
    if (kind === "note") return <FileNote sessionKey={subject.sessionKey} file={file} />;
    if (kind === "header") {
      const [fold, widen] = [() => setTurned(toggled(turned, foldOf(file))), () => setWhole(toggled(whole, file.path))];
      return <FileHeader {...subject} file={file} open={isOpen(file)} whole={all} onFold={fold} onWhole={widen} />;
    }
    const problem = patches.problemOf(file, all);
    if (problem)
      return <Failed title="Could not read the diff" problem={problem} retry={() => patches.retry(file, all)} />;
    return <div style={{ height: `${heightOf({ key: "", kind, file })}px` }} />;
  }

  return (
    <div
      ref={scroller}
      class={styles.list}
      role="group"
      aria-label="Diff"
      tabIndex={0}
      onKeyDown={(event) => stepFocus(event, "[data-stop]")}
    >
      <div style={{ height: `${list.getTotalSize()}px`, paddingTop: `${inView[0]?.start ?? 0}px` }}>
        {inView.map(({ key, index }) => (
          <div key={key} ref={list.measureElement} data-index={index}>
            {draw(parts[index]!)}
          </div>
        ))}
      </div>
    </div>
  );
}
