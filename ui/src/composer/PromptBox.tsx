import { Paperclip } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { SlashCommand } from "../api/generated";
import { onFilesDropped, type DroppedFile } from "../api/shell";
import { IconButton } from "../components/Button";
import { lazy } from "../components/lazy";
import { draftOf, editDraft, isBlank } from "../drafts/drafts";
import { attach, pastedImages } from "../images/attach";
import { isComposing } from "../shortcuts/keys";
import { HasKeyboard } from "../shortcuts/useShortcuts";
import { reportFailure } from "../toasts/toasts";
import styles from "./PromptBox.module.css";
import { useCompletion } from "./useCompletion";
import { useHistory } from "./useHistory";

const Images = lazy(() => import("../images/Images").then((module) => module.Images));

/** More than this already fills the box at its tallest. */
const SIZING_CHARACTERS = 4000;

interface Props {
  draftId: string;
  label: string;
  placeholder: string;
  /** The height in lines when it is empty. */
  rows: number;
  commands?: readonly SlashCommand[];
  /** Where `@` looks for files. */
  cwd?: string;
  takesImages?: boolean;
  /** One of several in view: it has its controls beside the text, and takes neither the focus nor dropped files. */
  compact?: boolean;
  /** The controls under the text. */
  children: ComponentChildren;
  /** Under the controls. */
  footer?: ComponentChildren;
  onSubmit(event: KeyboardEvent): void;
}

export function PromptBox({
  draftId,
  label,
  placeholder,
  rows,
  commands = [],
  cwd,
  takesImages = true,
  compact,
  children,
  footer,
  onSubmit,
}: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  const filePicker = useRef<HTMLInputElement>(null);
  const draft = draftOf(draftId);
  const setText = (text: string) => editDraft(draftId, { text });
  const completion = useCompletion({ field, text: draft.text, commands, cwd, setText });
  const takeHistoryKey = useHistory(draftId, () => draftOf(draftId).text, setText);
  const passive = !useContext(HasKeyboard) || compact;
  const add = (files: (File | DroppedFile)[]) => void attach(draftId, files, takesImages);

  useLayoutEffect(() => void (passive || field.current?.focus()), [draftId]);
  useEffect(() => (passive ? undefined : onFilesDropped(add)), [draftId, takesImages, passive]);

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event)) return;
    if (completion.takeKey(event) || takeHistoryKey(event)) return event.preventDefault();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (!isBlank(draftOf(draftId))) onSubmit(event);
  }

  return (
    <div class={styles.box} data-prompt data-compact={compact}>
      {completion.list}
      {draft.images.length > 0 && (
        <div class={styles.attached}>
          <Images
            ids={draft.images}
            onRemove={(gone) => editDraft(draftId, { images: draft.images.filter((id) => id !== gone) })}
          />
        </div>
      )}
      <div class={styles.field} data-text={draft.text.slice(0, SIZING_CHARACTERS)}>
        <textarea
          ref={field}
          aria-label={label}
          placeholder={placeholder}
          rows={rows}
          value={draft.text}
          {...completion.attributes}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={(event) => pastedImages(event).then(add, reportFailure("Could not paste"))}
        />
      </div>
      <div class={styles.controls}>
        {!compact && <IconButton icon={Paperclip} label="Attach files" onClick={() => filePicker.current?.click()} />}
        {children}
      </div>
      {footer}
      <input
        ref={filePicker}
        hidden
        multiple
        type="file"
        onChange={({ currentTarget: picker }) => {
          add([...(picker.files ?? [])]);
          picker.value = "";
        }}
      />
    </div>
  );
}

/** Returns the keyboard to the box, after a control that had it has gone. */
export function focusPrompt() {
  const within =
    document.activeElement?.closest("[data-chat]") ?? document.querySelector("[data-chat][data-active]") ?? document;
  within.querySelector<HTMLElement>("[data-prompt] textarea")?.focus();
}
