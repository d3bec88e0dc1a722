import { signal } from "@preact/signals";

/** Whether the new-session box starts a team, and the definition last chosen. It outlasts a visit to another tab. */
export const teamChoice = signal<{ on?: boolean; name?: string }>({});

export const chooseTeam = (change: typeof teamChoice.value) =>
  void (teamChoice.value = { ...teamChoice.value, ...change });
