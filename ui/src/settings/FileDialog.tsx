import { useState } from "preact/hooks";
import { call } from "../api/client";
import { Button } from "../components/Button";
import { ProblemCallout } from "../components/Callout";
import { Dialog } from "../components/Dialog";
import { useAction } from "../components/useAction";
import { draftOf, editDraft } from "../drafts/drafts";
import { KEYS } from "../shortcuts/keys";
import { useShortcuts } from "../shortcuts/useShortcuts";
import styles from "./Settings.module.css";

const DRAFT = "settings";

/** Edits are a draft until they are saved or discarded, so closing it by a slip loses none. */
export function FileDialog({ text: previousText, onClose }: { text: string; onClose(): void }) {
  const [text, setText] = useState(draftOf(DRAFT).text || previousText);
  const discard = () => (editDraft(DRAFT, { text: "" }), onClose());
  const save = useAction(() => call("settings.set", { text, previousText }).then(discard));
  useShortcuts([[KEYS.confirm, save.run]], { inDialog: true });
  const footer = (
    <>
      <Button onClick={discard}>Discard</Button>
      <Button look="primary" title={KEYS.confirm.label} disabled={save.running} onClick={save.run}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog title="config.toml" footer={footer} onClose={onClose}>
      {save.problem && <ProblemCallout title="Nothing was saved" problem={save.problem} />}
      <textarea
        class={styles.file}
        aria-label="Settings file"
        rows={16}
        spellcheck={false}
        value={text}
        onInput={({ currentTarget: { value } }) => (setText(value), editDraft(DRAFT, { text: value }))}
      />
    </Dialog>
  );
}
