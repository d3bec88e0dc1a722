import { signal } from "@preact/signals";
import { pickFolder } from "../api/shell";
import { reportFailure } from "../toasts/toasts";
import type { Picks } from "./choices";

/** What the user has changed in the new-session box. It outlasts a visit to another tab. */
export const picks = signal<Picks>({});

export const pick = (change: Picks) => void (picks.value = { ...picks.value, ...change });

/** The other choices go back to what was last used in that project. */
export const chooseProject = (cwd: string) => void (picks.value = { cwd });

export async function browseForProject() {
  const folder = await pickFolder().catch(reportFailure("Could not choose a folder"));
  if (folder) chooseProject(folder);
}
