import { Check, ChevronDown, ChevronRight } from "lucide-preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { ChangedFile } from "../api/generated";
import { toggled } from "../components/toggled";
import { useVirtualList } from "../components/useVirtualList";
import { LineCounts } from "../diff/LineCounts";
import styles from "./Changes.module.css";
import { stepFocus } from "./stepFocus";
import { toTree } from "./tree";

const ROW_HEIGHT = 24;

export function ChangeMark({ file }: { file: ChangedFile }) {
  const change = file.renamedFrom ? "renamed" : file.change;
  return (
    <abbr class={styles.mark} data-change={change} title={change}>
      {change[0]!.toUpperCase()}
    </abbr>
  );
}

export function FileTree({ files, onChoose }: { files: readonly ChangedFile[]; onChoose(path: string): void }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const branches = useMemo(() => toTree(files, closed), [files, closed]);
  const list = useVirtualList(scroller, { count: branches.length, estimateSize: () => ROW_HEIGHT, overscan: 4 });
  const inView = list.getVirtualItems();
  return (
    <div
      ref={scroller}
      class={styles.tree}
      role="group"
      aria-label="Changed files"
      tabIndex={0}
      onKeyDown={(event) => stepFocus(event, "button")}
    >
      <div style={{ height: `${list.getTotalSize()}px`, paddingTop: `${inView[0]?.start ?? 0}px` }}>
        {inView.map(({ index }) => {
          const { path, name, depth, file } = branches[index]!;
          const Chevron = closed.has(path) ? ChevronRight : ChevronDown;
          return (
            <button
              key={path}
              tabIndex={-1}
              title={path}
              aria-expanded={file ? undefined : !closed.has(path)}
              style={{ paddingLeft: `${12 + 14 * depth}px` }}
              onClick={() => (file ? onChoose(path) : setClosed(toggled(closed, path)))}
            >
              {file ? <ChangeMark file={file} /> : <Chevron class="faint" />}
              <span class={`truncate grow ${file && !file.viewed ? "" : "faint"}`}>{name}</span>
              {file?.viewed && <Check class="faint" role="img" aria-label="Viewed" />}
              {file && <LineCounts diffs={[file]} />}
            </button>
          );
        })}
      </div>
    </div>
  );
}
