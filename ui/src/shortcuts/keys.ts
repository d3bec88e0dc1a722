// Every shortcut, so that handlers, hints and the list in Settings agree.
const onMac = globalThis.navigator?.platform.startsWith("Mac");

export interface Shortcut {
  label: string;
  matches(event: KeyboardEvent): boolean;
}

/** `Mod` is Cmd on macOS and Ctrl elsewhere. */
export function shortcut(chord: string): Shortcut {
  const parts = chord.replace("Mod", onMac ? "Cmd" : "Ctrl").split("+");
  const key = parts.at(-1)!.toLowerCase();
  return {
    label: parts.join("+"),
    matches: (event) =>
      event.ctrlKey === parts.includes("Ctrl") &&
      event.metaKey === parts.includes("Cmd") &&
      event.altKey === parts.includes("Alt") &&
      event.shiftKey === parts.includes("Shift") &&
      keyOf(event) === key,
  };
}

/** The number row, and letters on a non-Latin layout, go by their place on the keyboard. */
function keyOf({ key, code }: KeyboardEvent): string {
  if (code.startsWith("Digit")) return code.slice(5);
  if (code === "Tab" || (code.startsWith("Key") && key > "~")) return code.replace("Key", "").toLowerCase();
  return key.toLowerCase();
}

/** WebKit ends the composition before it sends the key that confirms it, and marks that key with code 229. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

export const KEYS = {
  newSession: shortcut("Mod+N"),
  closeTab: shortcut("Mod+W"),
  reopenTab: shortcut("Mod+Shift+T"),
  nextTab: shortcut("Ctrl+Tab"),
  previousTab: shortcut("Ctrl+Shift+Tab"),
  needsYou: shortcut("F8"),
  palette: shortcut("Mod+K"),
  find: shortcut("Mod+F"),
  changes: shortcut("Mod+D"),
  sendComments: shortcut("Mod+Shift+Enter"),
  inbox: shortcut("Mod+I"),
  beside: shortcut("Mod+\\"),
  tabLeft: shortcut("Mod+Shift+PageUp"),
  tabRight: shortcut("Mod+Shift+PageDown"),
  zoomIn: shortcut("Mod+="),
  zoomOut: shortcut("Mod+-"),
  actualSize: shortcut("Mod+0"),
  shortcuts: shortcut("Mod+/"),
  rename: shortcut("F2"),
  merge: shortcut("Mod+Shift+M"),
  loop: shortcut("Mod+Shift+L"),
  terminal: shortcut("Mod+J"),
  confirm: shortcut("Mod+Enter"),
  allow: shortcut("Alt+A"),
  always: shortcut("Alt+Shift+A"),
  deny: shortcut("Alt+D"),
  escape: shortcut("Escape"),
  settings: shortcut("Mod+,"),
  quit: shortcut("Mod+Q"),
};

export const TAB_KEYS = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((digit) => shortcut(`Mod+${digit}`));
