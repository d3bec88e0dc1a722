// What this window shows beside the engine's selection. None of it outlives the window.
import { signal } from "@preact/signals";
import type { SessionKey, WorktreeId } from "../api/generated";

/** The first frame is on screen. Whatever it can do without waits for this. */
export const painted = signal(false);

/** A page covers the selected tab. */
export type Page = "settings" | "archive" | "inbox" | `run:${string}`;
export const page = signal<Page>();

export type OpenDialog =
  | { type: "trust"; cwd: string }
  | { type: "merge"; id: WorktreeId; title: string }
  | { type: "loops"; sessionKey: SessionKey };
export const dialog = signal<OpenDialog>();

export const askForTrust = (cwd: string) => void (dialog.value = { type: "trust", cwd });
export const closeDialog = () => void (dialog.value = undefined);
