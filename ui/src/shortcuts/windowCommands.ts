import {
  Archive,
  ArrowLeft,
  ArrowRight,
  Bell,
  ChartColumn,
  Inbox,
  Keyboard,
  Monitor,
  Moon,
  Power,
  RotateCcw,
  Scan,
  Search,
  Settings,
  SquarePen,
  Sun,
  X,
  ZoomIn,
  ZoomOut,
} from "lucide-preact";
import { quit } from "../api/shell";
import { chooseTheme, stepZoom, zoom } from "../preferences/preferences";
import { openNextNeedingUser } from "../session/actions";
import { pinnedTabs, selectedKey, tabs } from "../state/store";
import { dialog, page } from "../state/view";
import { closeTab, openTab, reopenTab } from "../tabs/actions";
import { cycle } from "../tabs/order";
import { showToast } from "../toasts/toasts";
import { commands, type Command } from "./commands";
import { KEYS, TAB_KEYS } from "./keys";
import type { Binding } from "./useShortcuts";

function closeWhatIsShown() {
  if (page.value) page.value = undefined;
  else if (pinnedTabs.value.includes(selectedKey.value ?? ""))
    showToast({ title: "This tab is pinned", variant: "info" });
  else if (selectedKey.value) closeTab(selectedKey.value);
  else openTab(tabs.value.at(-1));
}

/** As in a browser, 9 is the last tab. */
function openTabAt(index: number) {
  const key = tabs.value.at(index === TAB_KEYS.length - 1 ? -1 : index);
  if (key) openTab(key);
}

export const tabShortcuts = TAB_KEYS.map((keys, index): Binding => [keys, () => openTabAt(index)]);

export const openPalette = () => void (dialog.value = { type: "palette" });

export const windowCommands: Command[] = [
  { label: "New session", icon: SquarePen, keys: KEYS.newSession, run: () => openTab() },
  { label: "Next session that needs you", icon: Bell, keys: KEYS.needsYou, run: openNextNeedingUser },
  { label: "Inbox", icon: Inbox, keys: KEYS.inbox, run: () => (page.value = "inbox") },
  { label: "Archive", icon: Archive, run: () => (page.value = "archive") },
  { label: "Usage", icon: ChartColumn, run: () => (page.value = "usage") },
  { label: "Settings", icon: Settings, keys: KEYS.settings, run: () => (page.value = "settings") },
  { label: "Close tab", icon: X, keys: KEYS.closeTab, run: closeWhatIsShown },
  { label: "Reopen tab", icon: RotateCcw, keys: KEYS.reopenTab, run: reopenTab },
  {
    label: "Next tab",
    icon: ArrowRight,
    keys: KEYS.nextTab,
    run: () => openTab(cycle(tabs.value, selectedKey.value, 1)),
  },
  {
    label: "Previous tab",
    icon: ArrowLeft,
    keys: KEYS.previousTab,
    run: () => openTab(cycle(tabs.value, selectedKey.value, -1)),
  },
  { label: "Zoom in", icon: ZoomIn, keys: KEYS.zoomIn, run: () => stepZoom(1) },
  { label: "Zoom out", icon: ZoomOut, keys: KEYS.zoomOut, run: () => stepZoom(-1) },
  { label: "Actual size", icon: Scan, keys: KEYS.actualSize, run: () => (zoom.value = 1) },
  { label: "Light theme", icon: Sun, run: () => chooseTheme("light") },
  { label: "Dark theme", icon: Moon, run: () => chooseTheme("dark") },
  { label: "System theme", icon: Monitor, run: () => chooseTheme("system") },
  { label: "Search and commands", icon: Search, keys: KEYS.palette, run: openPalette },
  {
    label: "Keyboard shortcuts",
    icon: Keyboard,
    keys: KEYS.shortcuts,
    run: () => (dialog.value = { type: "shortcuts" }),
  },
  { label: "Quit", icon: Power, keys: KEYS.quit, run: quit },
];

export function runFromMenu(label: string) {
  const command = commands().find((each) => each.label === label);
  if (command) command.run();
  else
    showToast({
      title: `${label.replace("…", "")} is not available here`,
      variant: "info",
      lines: ["Open a session that has it."],
    });
}
