import { signal } from "@preact/signals";
import { readPreferences, writePreference } from "../api/preferences";
import { setWindowTheme, setZoom } from "../api/shell";
import { reportFailure } from "../toasts/toasts";

export type Theme = "system" | "light" | "dark";
export type Width = ReturnType<typeof widthOf>;

export const ZOOMS = [0.8, 0.9, 1, 1.1, 1.25, 1.5];

/** By name, what takes up a stored value. */
const readers = new Map<string, (stored: unknown) => void>();

function save(key: string, value: unknown) {
  writePreference(key, value).catch(reportFailure("Could not save the preference"));
}

/** Setting its `value` saves it. */
function preference<T>(name: string, usual: T, apply?: (value: T) => unknown, allowed?: readonly T[]) {
  const held = signal(usual);
  function take(value: T) {
    held.value = value;
    apply?.(value);
  }
  readers.set(
    name,
    (stored) => typeof stored === typeof usual && (allowed?.includes(stored as T) ?? true) && take(stored as T),
  );
  return {
    subscribe: (listener: (value: T) => void) => held.subscribe(listener),
    get value() {
      return held.value;
    },
    set value(value: T) {
      take(value);
      save(name, value);
    },
  };
}

/** It is saved once a drag has ended. */
function widthOf(name: string, min: number, usual: number, max: number) {
  const width = signal(usual);
  const resize = (wanted: number) => void (width.value = Math.round(Math.min(max, Math.max(min, wanted))));
  readers.set(name, (stored) => typeof stored === "number" && resize(stored));
  return { width, min, usual, max, resize, save: () => save(name, width.value) };
}

const showTheme = (shown: Theme) => (document.documentElement.dataset.theme = shown);

export const theme = preference<Theme>("theme", "system", showTheme, ["system", "light", "dark"]);
export const zoom = preference("zoom", 1, (factor) => setZoom(factor).catch(reportFailure("Could not zoom")), ZOOMS);
export const sidebarWidth = widthOf("sidebarWidth", 180, 240, 400);
export const panelWidth = widthOf("changesWidth", 320, 480, 1400);
export const panelShown = preference("changesShown", false);
export const treeShown = preference("fileTree", true);
export const splitDiffs = preference("splitDiffs", false);
export const besideKey = preference("beside", "");
/** The time of the latest notice that a window has shown. */
export const noticesShownUntil = preference("noticesShownUntil", 0);

export async function loadPreferences() {
  for (const [name, stored] of Object.entries(await readPreferences())) readers.get(name)?.(stored);
}

export function chooseTheme(chosen: Theme) {
  theme.value = chosen;
  setWindowTheme(chosen === "system" ? undefined : chosen).catch(
    reportFailure("Could not change the menu bar’s theme"),
  );
}

export const stepZoom = (step: 1 | -1) => (zoom.value = ZOOMS[ZOOMS.indexOf(zoom.value) + step] ?? zoom.value);
