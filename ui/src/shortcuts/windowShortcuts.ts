import { quit } from "../api/shell";
import { openNextNeedingUser } from "../session/actions";
import { selectedKey, tabs } from "../state/store";
import { page } from "../state/view";
import { closeTab, openTab, reopenTab } from "../tabs/actions";
import { cycle } from "../tabs/order";
import { KEYS, TAB_KEYS } from "./keys";
import type { Binding } from "./useShortcuts";

function closeWhatIsShown() {
  if (page.value) page.value = undefined;
  else if (selectedKey.value) closeTab(selectedKey.value);
  else openTab(tabs.value.at(-1));
}

/** As in a browser, 9 is the last tab. */
function openTabAt(index: number) {
  const key = tabs.value.at(index === TAB_KEYS.length - 1 ? -1 : index);
  if (key) openTab(key);
}

export const windowShortcuts: Binding[] = [
  [KEYS.newSession, () => openTab()],
  [KEYS.closeTab, closeWhatIsShown],
  [KEYS.reopenTab, reopenTab],
  [KEYS.nextTab, () => openTab(cycle(tabs.value, selectedKey.value, 1))],
  [KEYS.previousTab, () => openTab(cycle(tabs.value, selectedKey.value, -1))],
  [KEYS.needsYou, openNextNeedingUser],
  [KEYS.settings, () => (page.value = "settings")],
  [KEYS.quit, quit],
  ...TAB_KEYS.map((keys, index): Binding => [keys, () => openTabAt(index)]),
];
