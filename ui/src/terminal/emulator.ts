// xterm.js, set up to look and behave like the rest of the window.
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal, type ITheme } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { openUrl } from "../api/shell";
import { copyText } from "../components/clipboard";
import { KEYS, shortcut, TAB_KEYS } from "../shortcuts/keys";
import { reportFailure } from "../toasts/toasts";

const FONT = { fontFamily: '"JetBrains Mono", monospace', fontSize: 12 };
const COPY = shortcut("Ctrl+Shift+C");
const PASTE = [shortcut("Ctrl+Shift+V"), shortcut("Shift+Insert")];
/** Every other key is the program's: Ctrl+W deletes a word, and Esc interrupts no chat. */
const WINDOW_KEYS = [KEYS.terminal, KEYS.nextTab, KEYS.previousTab, KEYS.reopenTab, KEYS.needsYou, ...TAB_KEYS];

const HUES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const COLOURS = {
  background: "surface",
  foreground: "text",
  cursor: "text",
  cursorAccent: "surface",
  selectionBackground: "selection",
  scrollbarSliderBackground: "border-strong",
  ...Object.fromEntries(HUES.map((hue) => [hue, hue])),
  ...Object.fromEntries(HUES.map((hue) => [`bright${hue[0]!.toUpperCase()}${hue.slice(1)}`, hue])),
  brightBlack: "text-faint",
};

// Cells are measured once, so the font must be there first.
await document.fonts.load(`${FONT.fontSize}px ${FONT.fontFamily}`);

/** xterm.js takes no CSS variables, so each is resolved on an element in the panel. */
export function themeAt(element: HTMLElement): ITheme {
  const resolve = (variable: string) => {
    element.style.color = `var(--${variable})`;
    return getComputedStyle(element).color;
  };
  return Object.fromEntries(Object.entries(COLOURS).map(([name, variable]) => [name, resolve(variable)]));
}

/** A plain click only selects, since programs choose where their links lead. */
function followLink({ ctrlKey, metaKey }: MouseEvent, url: string) {
  if (ctrlKey || metaKey) openUrl(url).catch(reportFailure("Could not open the link"));
}

export function createEmulator(): Terminal {
  const emulator = new Terminal({
    ...FONT,
    scrollback: 10_000,
    minimumContrastRatio: 4.5,
    linkHandler: { activate: followLink },
    // For the widths of emoji.
    allowProposedApi: true,
  });
  emulator.loadAddon(new WebLinksAddon(followLink));
  emulator.loadAddon(new Unicode11Addon());
  emulator.unicode.activeVersion = "11";
  emulator.attachCustomKeyEventHandler((event) => {
    if (!COPY.matches(event)) return ![...WINDOW_KEYS, ...PASTE].some((keys) => keys.matches(event));
    event.preventDefault();
    if (event.type === "keydown" && emulator.hasSelection()) void copyText(emulator.getSelection());
    return false;
  });
  return emulator;
}
