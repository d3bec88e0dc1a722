import type { FileChange, MergeFile, MergePreview } from "../api/generated";
import { Section } from "../components/Page";
import { count } from "../format/format";
import styles from "./Merge.module.css";

const MOST_LISTED = 300;
const LETTERS: Record<FileChange, string> = { added: "A", modified: "M", deleted: "D" };

const isNew = ({ change, uncommitted }: MergeFile) => change === "added" && uncommitted;

/** Files that git has never seen come first and apart, since a stray one is easily merged by mistake. */
export function MergeFiles({ preview: { files, commits } }: { preview: MergePreview }) {
  const fresh = files.filter(isNew);
  const rest = files.filter((file) => !isNew(file));
  return (
    <>
      {fresh.length > 0 && (
        <FileList title={count(fresh.length, "new file")} note="These are committed too" files={fresh} />
      )}
      {(rest.length > 0 || commits > 0) && (
        <FileList
          title={count(rest.length, "changed file")}
          note={commits > 0 ? count(commits, "commit") : ""}
          files={rest}
        />
      )}
    </>
  );
}

function FileList({ title, note, files }: { title: string; note: string; files: MergeFile[] }) {
  return (
    <Section title={title} actions={<span class="faint">{note}</span>}>
      <ul class={styles.files} tabIndex={0}>
        {files.slice(0, MOST_LISTED).map((file) => (
          <li key={file.path} class="row">
            <abbr data-change={file.change} title={file.change}>
              {LETTERS[file.change]}
            </abbr>
            <span class="truncate grow" title={file.path}>
              {file.path}
            </span>
            {file.uncommitted && !isNew(file) && <small>uncommitted</small>}
          </li>
        ))}
        {files.length > MOST_LISTED && <li class="faint">and {files.length - MOST_LISTED} more</li>}
      </ul>
    </Section>
  );
}
