import { Dialog } from "../components/Dialog";
import { Section } from "../components/Page";
import { KEYS, TAB_KEYS } from "../shortcuts/keys";
import styles from "./Settings.module.css";

const SHORTCUTS = [
  ["Search and commands", KEYS.palette.label],
  ["New session", KEYS.newSession.label],
  ["Next session that needs you", KEYS.needsYou.label],
  ["Inbox", KEYS.inbox.label],
  ["Go to a tab", `${TAB_KEYS[0]!.label}…9`],
  ["Next tab", KEYS.nextTab.label],
  ["Close tab", KEYS.closeTab.label],
  ["Reopen tab", KEYS.reopenTab.label],
  ["Move tab", "Ctrl+Shift+PgUp"],
  ["Second chat", KEYS.beside.label],
  ["Find in this chat", KEYS.find.label],
  ["Earlier prompts", "Up"],
  ["New line in a message", "Shift+Enter"],
  ["Steer the turn under way", KEYS.confirm.label],
  ["Send as a loop, on or off", KEYS.loop.label],
  ["Interrupt", "Esc"],
  ["Allow", KEYS.allow.label],
  ["Always allow", KEYS.always.label],
  ["Deny", KEYS.deny.label],
  ["Rename session", KEYS.rename.label],
  ["Changes", KEYS.changes.label],
  ["Send comments", KEYS.sendComments.label],
  ["Merge", KEYS.merge.label],
  ["Terminal", KEYS.terminal.label],
  ["Zoom", `${KEYS.zoomIn.label}, -, 0`],
  ["This list", KEYS.shortcuts.label],
  ["Settings", KEYS.settings.label],
  ["Quit", KEYS.quit.label],
];

const list = () => (
  <dl class={styles.shortcuts}>
    {SHORTCUTS.map(([action, keys]) => (
      <div class="row">
        <dt class="grow">{action}</dt>
        <dd>
          <kbd>{keys}</kbd>
        </dd>
      </div>
    ))}
  </dl>
);

export const ShortcutList = () => <Section title="Keyboard">{list()}</Section>;

export const ShortcutSheet = ({ onClose }: { onClose(): void }) => (
  <Dialog title="Keyboard shortcuts" onClose={onClose}>
    {list()}
  </Dialog>
);
