// What this window shows beside the engine's selection. None of it outlives the window.
import { signal } from "@preact/signals";
import type { Session, SessionKey, WorktreeId } from "../api/generated";
import type { MenuItem } from "../components/Menu";

/** The first frame is on screen. Whatever it can do without waits for this. */
export const painted = signal(false);

/** A page covers the selected tab. */
export type Page = "settings" | "archive" | "inbox" | "usage" | `run:${string}` | `compare:${string}`;
export const page = signal<Page>();

export interface Question {
  label: string;
  /** What is said if there is nothing to choose. */
  empty: string;
  load(): MenuItem[] | Promise<MenuItem[]>;
}

export type OpenDialog =
  | { type: "palette" | "shortcuts" }
  | ({ type: "choice" } & Question)
  | { type: "confirm"; title: string; verb: string; text: string; act(): Promise<unknown> }
  | { type: "transcript"; session: Session }
  | { type: "trust"; cwd: string }
  | { type: "merge"; id: WorktreeId; title: string }
  | { type: "loops"; sessionKey: SessionKey };
export const dialog = signal<OpenDialog>();

export const askForTrust = (cwd: string) => void (dialog.value = { type: "trust", cwd });
export const ask = (label: string, empty: string, load: Question["load"]) =>
  void (dialog.value = { type: "choice", label, empty, load });
export const closeDialog = () => void (dialog.value = undefined);
