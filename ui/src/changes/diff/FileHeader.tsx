import { ChevronDown, ChevronRight, Code, Copy, FolderOpen, UnfoldVertical, Undo2 } from "lucide-preact";
import { call } from "../../api/client";
import type { ChangedFile, Content, SessionKey } from "../../api/generated";
import { copyText } from "../../components/clipboard";
import { Menu } from "../../components/Menu";
import { useLoad } from "../../components/useLoad";
import { LineCounts } from "../../diff/LineCounts";
import { openWith } from "../../session/outside";
import { reportFailure } from "../../toasts/toasts";
import { ChangeMark } from "../FileTree";
import styles from "./Diff.module.css";
import type { Subject } from "./DiffList";
import { revert } from "./revert";

const NOTES: Record<Exclude<Content, "image" | "text">, string> = {
  binary: "A binary file.",
  unread: "Too large to show, or not in this partial clone.",
  submodule: "The submodule is at another commit.",
};

interface Props extends Subject {
  file: ChangedFile;
  open: boolean;
  whole: boolean;
  onFold(): void;
  onWhole(): void;
}

export function FileHeader({ file, open, whole, onFold, onWhole, ...subject }: Props) {
  const [{ sessionKey }, { path, after, viewed, renamedFrom, mode }] = [subject, file];
  const Chevron = open ? ChevronDown : ChevronRight;
  const name = renamedFrom ? `${renamedFrom} → ${path}` : path;
  const mark = () =>
    call("changes.markViewed", { sessionKey, path, after, viewed: !viewed }).catch(
      reportFailure("Could not mark the file"),
    );
  const items = [
    {
      label: whole ? "Show only the changes" : "Show the whole file",
      icon: UnfoldVertical,
      disabled: !file.before || !after,
      run: onWhole,
    },
    { label: "Open in the editor", icon: Code, disabled: !after, run: () => openWith("editor", sessionKey, path) },
    {
      label: "Show in the file manager",
      icon: FolderOpen,
      disabled: !after,
      run: () => openWith("file_manager", sessionKey, path),
    },
    { label: "Copy path", icon: Copy, run: () => copyText(path) },
    { label: "Revert this file", icon: Undo2, run: () => revert(subject, file) },
  ];
  return (
    <div class={styles.header}>
      <button class="row grow" data-stop aria-expanded={open} title={name} onClick={onFold}>
        <Chevron class="faint" />
        <ChangeMark file={file} />
        <span class={`${styles.path} truncate`}>
          <bdi>{name}</bdi>
        </span>
        {mode && <small class="faint">mode {mode}</small>}
        <LineCounts diffs={[file]} />
      </button>
      <label class="row">
        <input type="checkbox" aria-label={`Viewed ${path}`} checked={viewed} onChange={mark} />
        Viewed
      </label>
      <Menu label={`Actions for ${path}`} items={items} />
    </div>
  );
}

/** In place of the lines of a file that has none to show. */
export function FileNote({ sessionKey, file }: { sessionKey: SessionKey; file: ChangedFile }) {
  const { content, before, after } = file;
  if (content === "image") {
    return (
      <div class={styles.images}>
        {before && before !== after && <Picture sessionKey={sessionKey} id={before} caption="Before" />}
        {after && <Picture sessionKey={sessionKey} id={after} caption="After" />}
      </div>
    );
  }
  return (
    <p class={styles.note}>
      {content !== "text" ? NOTES[content] : before && after ? "Its lines are the same." : "An empty file."}
    </p>
  );
}

function Picture({ sessionKey, id, caption }: { sessionKey: SessionKey; id: string; caption: string }) {
  const { value: image, problem } = useLoad(() => call("changes.image", { sessionKey, id }), [id]);
  return (
    <figure>
      <figcaption class="faint">{problem?.message ?? caption}</figcaption>
      {image && (
        <img
          src={`data:${image.mediaType};base64,${image.data}`}
          alt={`The image ${caption.toLowerCase()} the change`}
        />
      )}
    </figure>
  );
}
