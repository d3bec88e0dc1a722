import { signal } from "@preact/signals";
import { readPreferences, writePreference } from "../api/preferences";
import { reportFailure } from "../toasts/toasts";

export type Theme = "system" | "light" | "dark";

export const SIDEBAR_WIDTH = { min: 180, usual: 240, max: 400 };

export const theme = signal<Theme>("system");
export const sidebarWidth = signal(SIDEBAR_WIDTH.usual);

/** The time of the latest notice that a window has shown. */
export let noticesShownUntil = 0;

export async function loadPreferences() {
  const stored = await readPreferences();
  if (typeof stored.noticesShownUntil === "number") noticesShownUntil = stored.noticesShownUntil;
  if (stored.theme === "light" || stored.theme === "dark") showTheme(stored.theme);
  if (typeof stored.sidebarWidth === "number") resizeSidebar(stored.sidebarWidth);
}

export function chooseTheme(chosen: Theme) {
  showTheme(chosen);
  save("theme", chosen);
}

export function resizeSidebar(width: number) {
  sidebarWidth.value = Math.round(Math.min(SIDEBAR_WIDTH.max, Math.max(SIDEBAR_WIDTH.min, width)));
}

export const saveSidebarWidth = () => save("sidebarWidth", sidebarWidth.value);

export function markNoticesShown(until: number) {
  noticesShownUntil = until;
  save("noticesShownUntil", until);
}

function showTheme(shown: Theme) {
  theme.value = shown;
  document.documentElement.dataset.theme = shown;
}

function save(key: string, value: unknown) {
  writePreference(key, value).catch(reportFailure("Could not save the preference"));
}
