import { Section } from "../components/Page";
import { KEYS, TAB_KEYS } from "../shortcuts/keys";
import styles from "./Settings.module.css";

const SHORTCUTS = [
  ["New session", KEYS.newSession.label],
  ["Next session that needs you", KEYS.needsYou.label],
  ["Go to a tab", `${TAB_KEYS[0]!.label}…9`],
  ["Next tab", KEYS.nextTab.label],
  ["Close tab", KEYS.closeTab.label],
  ["Reopen tab", KEYS.reopenTab.label],
  ["New line in a message", "Shift+Enter"],
  ["Steer the turn under way", KEYS.confirm.label],
  ["Send as a loop, on or off", KEYS.loop.label],
  ["Interrupt", "Esc"],
  ["Allow", KEYS.allow.label],
  ["Always allow", KEYS.always.label],
  ["Deny", KEYS.deny.label],
  ["Rename session", KEYS.rename.label],
  ["Merge", KEYS.merge.label],
  ["Terminal", KEYS.terminal.label],
  ["Settings", KEYS.settings.label],
  ["Quit", KEYS.quit.label],
];

export function ShortcutList() {
  return (
    <Section title="Keyboard">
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
    </Section>
  );
}
